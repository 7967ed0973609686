"""Checks of a packed box that share no code with the packing."""

from collections import Counter

import networkx as nx
import numpy as np
from ase.data import covalent_radii
from ase.geometry import find_mic
from ase.neighborlist import neighbor_list


def build_bond_graph(atoms):
    """Return the pairs within 1.25 times their covalent radii, with each atom's element."""
    graph = nx.Graph()
    graph.add_nodes_from((index, {"element": z}) for index, z in enumerate(atoms.numbers))
    radii = 1.25 * covalent_radii[atoms.numbers]
    graph.add_edges_from(zip(*neighbor_list("ij", atoms, radii.tolist()), strict=True))
    return graph


def count_molecules(atoms, graph):
    """Return the number of connected components by formula and number of bonds."""
    return Counter(
        (atoms[sorted(nodes)].get_chemical_formula(), graph.subgraph(nodes).number_of_edges())
        for nodes in nx.connected_components(graph)
    )


def count_threaded_rings(atoms, graph):
    """Return the number of isolated rings through which a bond between heavy atoms passes."""
    heavy = graph.subgraph(np.flatnonzero(atoms.numbers > 1))
    bonds, threaded_count = np.array(heavy.edges, int).reshape(-1, 2), 0
    vectors = _get_vectors(atoms, bonds[:, 0], bonds[:, 1])
    for ring in nx.cycle_basis(heavy):
        corners = np.cumsum(_get_vectors(atoms, np.roll(ring, 1), ring), axis=0)
        centre = corners.mean(axis=0)
        axes = np.linalg.svd(corners - centre)[2]  # the last is the normal
        offsets = atoms.positions[bonds[:, 0]] - atoms.positions[ring[-1]] - centre
        starts, steps = find_mic(offsets, atoms.cell)[0] @ axes.T, vectors @ axes.T
        crosses = (starts[:, 2] * (starts + steps)[:, 2] < 0) & ~np.isin(bonds, ring).any(axis=1)
        points = starts[crosses] - steps[crosses] * starts[crosses, 2:] / steps[crosses, 2:]
        polygon = ((corners - centre) @ axes.T) @ [1, 1j, 0] - (points @ [1, 1j, 0])[:, None]
        windings = np.angle(np.roll(polygon, 1, axis=1) / polygon).sum(axis=1)
        threaded_count += (abs(windings) > np.pi).any()
    return threaded_count


def _get_vectors(atoms, first, second):
    return find_mic(atoms.positions[second] - atoms.positions[first], atoms.cell)[0]
