"""A layered (Sugiyama) layout of an element's main fluxes, from top to bottom."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
from ase.data import atomic_names, atomic_numbers
from markupsafe import escape

from firedamp.analysis.network import Edge, ElementFlux, Pathway
from firedamp.chemistry.species import Species
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report import depiction
from firedamp.report.chemical_text import format_chemical_text
from firedamp.report.figures import Figure, create_figure

type Diagram = dict[str, Any]

# Lengths are in px.
BOX_WIDTH, BOX_HEIGHT = 124, 92
_ROW_PITCH = 164
_BOX_GAP = 30
_DUMMY_NODE_WIDTH = 26  # a dummy node takes an arrow through a row
_MARGIN = 24
_ARROWHEAD_LENGTH = 9
_LABEL_SEGMENT_LENGTH = 36  # an arrow ends in a straight segment with its label
_MAX_BOXES, _MAX_ARROWS, _MIN_FLUX_FRACTION = 13, 18, 0.05
_MAX_DIAGRAMS, _COMMON_SPECIES_COUNT = 4, 15
_DRAWN_HEAD_LENGTH = 3  # species at the start of a pathway that is too long to draw
_SWEEP_COUNT = 13
_MAX_LABEL_LENGTH = 20  # of a name in its box; with a longer one, the formula is legible
_ARROW_COLOUR, _BOX_COLOUR, _BOX_OUTLINE_COLOUR = "#8db8d8", "#f7f9fb", "#c9d3dc"
_CHARACTER_WIDTH = 0.62  # of the font size


def build_pathway_diagrams(analysis: RunAnalysis) -> dict[str, Diagram]:
    """Return the diagrams of the first few elements that have a flux, by element symbol."""
    populations, diagrams = analysis.populations, {}
    ranked = sorted(populations.names, key=populations.integrate_count, reverse=True)
    # With many species, one large molecule's isomerisations would outweigh the common steps.
    rare = {
        name
        for name in ranked[_COMMON_SPECIES_COUNT:]
        if populations.initial[name] + populations.formed[name] < 3
    }
    sources = set(populations.initial - populations.final)
    labels = {n: s.formula for n, s in analysis.species.items() if len(n) > _MAX_LABEL_LENGTH}
    for element, flux in list(analysis.fluxes.items())[:_MAX_DIAGRAMS]:
        pathways = analysis.pathways[element]
        if diagram := build_pathway_diagram(flux, pathways, sources, rare, labels):
            diagrams[element] = diagram | {"title": atomic_names[atomic_numbers[element]]}
    return diagrams


def build_pathway_diagram(
    flux: ElementFlux,
    pathways: Sequence[Pathway],
    sources: Container[str],
    rare: Container[str] = (),
    labels: Mapping[str, str] | None = None,
) -> Diagram | None:
    """Lay out the main fluxes of one element, for `convert_diagram` or the page's macro.

    Args:
        flux: The element's flux between species.
        pathways: The main one first. Those that are drawn are the diagram's "routes".
        sources: The species that need no incoming arrow.
        rare: Species to omit, except on the main pathway.
        labels: The text in a species' box, where that is not its name.

    Returns:
        None if there is nothing to draw.
    """
    graph, drawn = _select_main_fluxes(flux, pathways, sources, rare)
    return _lay_out_diagram(graph, flux, labels or {}) | {"routes": drawn} if graph else None


def convert_diagram(diagram: Diagram, species: Mapping[str, Species]) -> Figure:
    """Return `diagram` as a figure, with the structures of `species`, which are by name."""
    shapes = [shape for arrow in diagram["arrows"] for shape in arrow["shapes"]]
    for name, box in diagram["boxes"].items():
        shapes += [box["shape"], *depiction.list_shapes(species[name], *box["picture_corner"])]
    width, height = diagram["width"], diagram["height"]
    return create_figure(
        [],
        "",
        "",
        xaxis={"visible": False, "range": [0, width]},
        yaxis={"visible": False, "range": [height, 0]},
        margin=dict.fromkeys("lrtb", 0),
        width=round(width),
        height=round(height),
        shapes=[*shapes, *diagram["label_backgrounds"]],
        annotations=[label | {"text": str(escape(label["text"]))} for label in diagram["labels"]],
    )


def _lay_out_diagram(graph: nx.DiGraph, flux: ElementFlux, labels: Mapping[str, str]) -> Diagram:
    """Return shapes and labels in Plotly's schema, in px, which `render_diagram` also draws."""
    level = _assign_levels(graph)
    # An arrow passes through a dummy node in each row that it crosses.
    routes = {
        (a, b): [a, *((a, b, row) for row in range(level[a] + 1, level[b])), b]
        for a, b in graph.edges
    }
    level |= {dummy: dummy[2] for route in routes.values() for dummy in route[1:-1]}
    x = _assign_x_coordinates(
        level, [link for route in routes.values() for link in pairwise(route)]
    )
    y = {node: _MARGIN + _ROW_PITCH * row for node, row in level.items()}
    max_atoms = max(atoms for _, _, atoms in graph.edges.data("atoms"))
    arrows, arrow_labels = [], []
    for (a, b), route in routes.items():
        outgoing = [x[routes[edge][1]] for edge in graph.out_edges(a)]
        incoming = [x[routes[edge][-2]] for edge in graph.in_edges(b)]
        xs = [x[node] for node in route]
        xs[0], xs[-1] = (
            xs[0] + _get_port_offset(xs[1], outgoing),
            xs[-1] + _get_port_offset(xs[-2], incoming),
        )
        atoms, skipped_count = graph.edges[a, b]["atoms"], graph.edges[a, b].get("skipped_count")
        carriers = [] if skipped_count else flux.carriers[a, b].most_common(5)
        tops, width = [y[node] for node in route], round(1.2 + 7 * atoms / max_atoms, 1)
        arrows.append({"shapes": _create_arrow(xs, tops, width), "reactions": carriers})
        partner = (
            f"via {skipped_count} species" if skipped_count else _format_main_partner(flux, (a, b))
        )
        arrow_labels.append(_create_label(xs[-1], tops[-1] - 19 - 12 * bool(partner), str(atoms)))
        if partner:
            arrow_labels.append(_create_label(xs[-1], tops[-1] - 19, partner, 11, "normal"))
    boxes, names = {}, []
    for name in graph:
        text = format_chemical_text(labels.get(name, name))
        left, size = round(x[name] - BOX_WIDTH / 2), min(13, round(160 / len(text), 1))
        shape = _create_rectangle(left, y[name], BOX_WIDTH, BOX_HEIGHT, _BOX_COLOUR)
        boxes[name] = {
            "shape": shape | {"line": {"color": _BOX_OUTLINE_COLOUR, "width": 1}},
            "picture_corner": (left + (BOX_WIDTH - depiction.WIDTH) / 2, y[name]),
        }
        names.append(_create_label(x[name], y[name] + BOX_HEIGHT - 11, text, size))
    return {
        "width": max(x.values()) + BOX_WIDTH / 2 + _MARGIN,
        "height": max(y.values()) + BOX_HEIGHT + _MARGIN,
        "boxes": boxes,
        "arrows": arrows,
        "labels": names + arrow_labels,
        "label_backgrounds": list(map(_create_background, arrow_labels)),
    }


def _create_label(
    x: float, y: float, text: str, size: float = 12, weight: str = "bold"
) -> dict[str, Any]:
    font = {"size": size, "weight": weight}
    return {"x": round(x), "y": y, "text": text, "font": font, "showarrow": False}


def _create_background(label: dict[str, Any]) -> dict[str, Any]:
    """A rectangle, since not every SVG renderer can put an outline behind text."""
    width = _CHARACTER_WIDTH * label["font"]["size"] * len(label["text"]) + 4
    return _create_rectangle(label["x"] - width / 2, label["y"] - 7, width, 13, "#ffffff")


def _create_rectangle(x: float, y: float, width: float, height: float, fill: str) -> dict[str, Any]:
    corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    return _create_polygon(corners, fill)


def _create_polygon(corners: list[tuple[float, float]], fill: str) -> dict[str, Any]:
    path = "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in corners) + "Z"
    return {"type": "path", "path": path, "fillcolor": fill, "line": {"color": fill, "width": 0}}


def format_route(species: Sequence[str], end_length: int = 6) -> str:
    """Return "A => B => C". A route too long to draw keeps `end_length` species at each end."""
    if len(species) > _MAX_BOXES:
        middle = f"… {len(species) - 2 * end_length:,} more species …"
        species = [*species[:end_length], middle, *species[-end_length:]]
    return " => ".join(species)


def _select_main_fluxes(
    flux: ElementFlux, pathways: Sequence[Pathway], sources: Container[str], rare: Container[str]
) -> tuple[nx.DiGraph, list[Pathway]]:
    """Return the fluxes to draw, and those of `pathways` that are among them.

    The main pathway comes first, then the others that fit, and then the strongest fluxes that close
    no cycle. Only the `sources`, which the run consumed, can lack an incoming arrow. The `rare`
    species are drawn only on the main pathway. If that is too long, one edge with the attribute
    `skipped_count` stands for all but its first steps.
    """
    net, graph = flux.compute_net_flux(), nx.DiGraph()

    def add_edges(edges: list[Edge]) -> bool:
        nonlocal graph
        candidate = graph.copy()
        candidate.add_weighted_edges_from([(a, b, net[a, b]) for a, b in edges], weight="atoms")
        fits = len(candidate) <= _MAX_BOXES and len(candidate.edges) <= _MAX_ARROWS
        is_valid = fits and nx.is_directed_acyclic_graph(candidate)
        graph = candidate if is_valid else graph
        return is_valid

    drawn = list(pathways[:1])
    for route, atoms in drawn:
        is_long = len(route) > _MAX_BOXES
        add_edges(list(pairwise(route[:_DRAWN_HEAD_LENGTH] if is_long else route)))
        if is_long:
            skipped_count = len(route) - _DRAWN_HEAD_LENGTH - 1
            edge = route[_DRAWN_HEAD_LENGTH - 1], route[-1]
            graph.add_edge(*edge, atoms=atoms, skipped_count=skipped_count)
    for pathway in pathways[1:]:
        is_common = all(name in graph or name not in rare for name in pathway.species)
        if is_common and add_edges(list(pairwise(pathway.species))):
            drawn.append(pathway)
    min_atoms = _MIN_FLUX_FRACTION * max(net.values(), default=0)
    strong = [(a, b) for (a, b), atoms in net.items() if atoms >= min_atoms and b not in rare]
    for a, b in strong * 2:  # the second pass continues from species that the first added
        if (a in graph or (a in sources and b in graph)) and not graph.has_edge(a, b):
            add_edges([(a, b)])
    return graph, drawn


def _assign_levels(graph: nx.DiGraph) -> dict[Any, int]:
    level = {n: row for row, names in enumerate(nx.topological_generations(graph)) for n in names}
    for source in (name for name in graph if not graph.pred[name]):
        level[source] = min(level[name] for name in graph.succ[source]) - 1
    return level


def _assign_x_coordinates(
    level: dict[Any, int], links: list[tuple[Hashable, Hashable]]
) -> dict[Any, float]:
    """Move each node towards the barycentre of its neighbours, without overlaps in its row."""
    rows, neighbours = defaultdict(list), nx.Graph(links)
    for node, row in level.items():
        rows[row].append(node)
    width = {
        node: BOX_WIDTH + _BOX_GAP if isinstance(node, str) else _DUMMY_NODE_WIDTH for node in level
    }
    x, boxes = dict.fromkeys(level, 0.0), [node for node in level if isinstance(node, str)]
    for sweep in range(_SWEEP_COUNT):
        side = 0 if sweep > 6 else 1 if sweep % 2 else -1  # up, down, finally both ways
        middle = np.mean([x[node] for node in boxes])
        for row in sorted(rows, reverse=side > 0):
            target = {}
            for node in rows[row]:
                neighbour_xs = [
                    x[other] for other in neighbours[node] if level[other] != row - side
                ]
                dummy_xs = [x[other] for other in x if other[:2] == node[:2] and other not in boxes]
                if sweep == _SWEEP_COUNT - 1 and len(dummy_xs) > 1:  # align an arrow's dummy nodes
                    neighbour_xs = [max(dummy_xs, key=lambda position: abs(position - middle))]
                target[node] = sum(neighbour_xs) / len(neighbour_xs) if neighbour_xs else x[node]
            nodes = sorted(rows[row], key=target.__getitem__)
            widths = np.array([width[node] for node in nodes])
            packed = widths.cumsum() - widths / 2
            slack = np.array([target[node] for node in nodes]) - packed
            offsets = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
            x |= dict(zip(nodes, (packed + offsets / 2).tolist(), strict=True))
    left = min(x[node] - width[node] / 2 for node in x) - _MARGIN
    return {node: round(position - left, 1) for node, position in x.items()}


def _get_port_offset(target_x: float, target_xs: list[float]) -> float:
    """Return the x offset from a box's centre of its arrow to `target_x`, one of `target_xs`."""
    rank, count = sorted(target_xs).index(target_x), len(target_xs)
    return (rank - (count - 1) / 2) * min(48, 1.1 * BOX_WIDTH / count)


def _create_arrow(xs: Sequence[float], tops: Sequence[float], width: float) -> list[dict[str, Any]]:
    """Return the shaft and the head of an arrow through rows at `tops`."""
    path = f"M{xs[0]:.0f} {tops[0] + BOX_HEIGHT}"
    for (x0, x1), (top, end) in zip(pairwise(xs), pairwise(tops), strict=True):
        start, stop = top + BOX_HEIGHT, end - _LABEL_SEGMENT_LENGTH
        path += f"L{x0:.0f} {start}C{x0:.0f} {stop - 8} {x1:.0f} {start + 8} {x1:.0f} {stop}"
    x, y, half = round(xs[-1]), tops[-1] - _ARROWHEAD_LENGTH, 4 + width / 2
    line = {"color": _ARROW_COLOUR, "width": width}
    head = _create_polygon([(x, tops[-1]), (x + half, y - 1), (x - half, y - 1)], _ARROW_COLOUR)
    return [{"type": "path", "path": f"{path}L{x} {y}", "line": line}, head]


def _format_main_partner(flux: ElementFlux, edge: Edge) -> str:
    """Return the main co-reactant on `edge` by net flux; empty if its label is too long."""
    partners: Counter[str] = Counter()
    for reaction, atoms in flux.carriers[edge].items():
        others = list(reaction.reactants)
        others.remove(edge[0])
        partners[" ".join(f"+{format_chemical_text(name)}" for name in others)] += (
            atoms - flux.carriers[edge[::-1]][reaction.reverse]
        )
    partner = partners.most_common(1)[0][0]
    return partner if len(partner) <= 6 and " " not in partner else ""
