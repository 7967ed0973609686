"""All distinct saddle points that connect the two sides of a reaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx
import numpy as np

from firedamp.analysis.frame_sampler import EventFrames
from firedamp.chemistry.species import identify_species
from firedamp.kinetics.saddles.dividing_surfaces import DividingSurfaces, compute_dividing_surfaces
from firedamp.kinetics.saddles.event_frames import read_event
from firedamp.kinetics.saddles.guesses import embed_saddle, generate_saddle_guesses, relax_guesses
from firedamp.kinetics.saddles.mappings import (
    AtomMapping,
    Bond,
    compute_atom_colours,
    compute_graph_key,
    enumerate_mappings,
    split_molecules,
)
from firedamp.kinetics.saddles.optimization import follow_eigenvector
from firedamp.kinetics.saddles.paths import find_connected_minima, trace_path
from firedamp.kinetics.stationary_points.characterization import characterize_point
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.symmetry import RigidFrame
from firedamp.kinetics.stationary_points.topology import build_network, check_bonds, find_torsions
from firedamp.utils.errors import CalculationError

_CACHE_VERSION = 5  # raise it when the search finds other saddle points
_ACYCLIC_GUESS_COUNT, _CYCLIC_GUESS_COUNT = 5, 10
_MAX_FAILED_GUESSES = 3  # of one mapping
_MAX_CONFORMERS = 4  # of one mapping, that no rotor connects
_CONFORMER_WINDOW = 0.3  # eV above the lowest guess that led to a saddle point
_SAME_GUESS_TOLERANCE = 0.005  # eV
_SAME_POINT_TOLERANCE = 5e-3  # relative, of the moments of inertia and the imaginary frequency
_MAX_FALLBACK_MAPPINGS = 4  # a larger group of mappings with more bond changes is not searched


@dataclass(frozen=True, eq=False)
class Saddle:
    """A saddle point whose descents end in the reactants and in the products.

    Attributes:
        point: Its lowest conformer, with the surface's energy and the lowest multiplicity.
        broken_bonds: Pairs of atom indices.
        formed_bonds: Pairs of atom indices.
        mode: [atom, 3] the imaginary mode, towards the products.
        path_coordinates: [point] arc lengths in amu^½ Å.
        path_energies: [point] in eV, relative to the saddle point.
        dividing_surfaces: The generalized transition states near it.
    """

    point: StationaryPoint
    broken_bonds: tuple[Bond, ...]
    formed_bonds: tuple[Bond, ...]
    mode: np.ndarray
    path_coordinates: np.ndarray
    path_energies: np.ndarray
    dividing_surfaces: DividingSurfaces

    @property
    def mapping(self) -> AtomMapping:
        """The reaction, on the atoms of `point`."""
        bonds, numbers = frozenset(self.point.bonds), tuple(self.point.numbers.tolist())
        return AtomMapping(numbers, bonds - {*self.formed_bonds}, bonds - {*self.broken_bonds})

    def is_equivalent(self, other: "Saddle") -> bool:
        """Return whether this point's partition function already counts `other`."""
        own, others = (
            np.append(point.moments_of_inertia, point.imaginary_frequency)
            for point in (self.point, other.point)
        )
        # A descent through a shallow well gives one geometry a second mapping.
        if len(own) == len(others) and np.allclose(own, others, _SAME_POINT_TOLERANCE):
            return True
        positions = self.point.positions, other.point.positions
        return _is_same_conformer(self.mapping, positions[0], other.mapping, positions[1])

    def reverse(self) -> "Saddle":
        """Return this saddle point for the opposite direction."""
        path = -self.path_coordinates[::-1], self.path_energies[::-1]
        bonds = self.formed_bonds, self.broken_bonds
        return Saddle(self.point, *bonds, -self.mode, *path, self.dividing_surfaces)


class SearchResult(NamedTuple):
    """The saddle points of a reaction.

    Attributes:
        saddles: No two are related by symmetry, reflection or internal rotation.
        intermediates: The names of other molecules to which a saddle point led from one side.
        has_barrierless_transfer: Whether a mapping that moves a hydrogen atom has no saddle point.
    """

    saddles: tuple[Saddle, ...] = ()
    intermediates: tuple[str, ...] = ()
    has_barrierless_transfer: bool = False


def find_saddles(
    context: TheoryContext,
    reactants: Sequence[str],
    products: Sequence[str],
    frames: EventFrames | None = None,
) -> SearchResult:
    """Search every distinct atom mapping that has the fewest bond changes. Results are cached.

    If those have no saddle point and one side is a single molecule, mappings with more changes
    are searched.

    Args:
        context: The surface and the cache.
        reactants: SMILES strings.
        products: SMILES strings.
        frames: An MD event, whose mapping and geometries are tried if they are not yet covered.
    """
    groups = enumerate_mappings(reactants, products)
    mappings = next(groups, [])
    results = [_search_cached(context, mapping) for mapping in mappings]
    has_barrierless_transfer = any(
        mapping.is_hydrogen_transfer and not result.saddles
        for mapping, result in zip(mappings, results, strict=True)
    )
    is_rearrangement = 1 in (len(reactants), len(products)) and any(
        len(mapping.reacting_bonds) > 1 for mapping in mappings
    )
    if is_rearrangement and not any(result.saddles for result in results):
        mappings = next(groups, [])
        if len(mappings) <= _MAX_FALLBACK_MAPPINGS:
            results += [_search_cached(context, mapping) for mapping in mappings]
    if frames and (event := read_event(frames, reactants, products)):
        found_keys = {saddle.mapping.key for result in results for saddle in result.saddles}
        if event[0].key not in found_keys:
            results.append(_search_cached(context, *event))
    saddles: list[Saddle] = []
    for saddle in sorted((s for r in results for s in r.saddles), key=lambda s: s.point.energy):
        if not any(saddle.is_equivalent(other) for other in saddles):
            saddles.append(saddle)
    names = dict.fromkeys(name for result in results for name in result.intermediates)
    return SearchResult(tuple(saddles), tuple(names), has_barrierless_transfer)


def _search_cached(
    context: TheoryContext, mapping: AtomMapping, geometries: np.ndarray | None = None
) -> SearchResult:
    """Both directions share one result, which is computed for the mapping's canonical form."""
    is_reversed = mapping.reverse().key < mapping.key
    oriented = mapping.reverse() if is_reversed else mapping
    if geometries is None:
        oriented = AtomMapping.from_key(oriented.key)
    result = context.surface_cache.get_or_compute(
        ("saddles", _CACHE_VERSION, oriented.key, geometries),
        lambda: search_mapping(context.surface, oriented, geometries),
    )
    return result._replace(saddles=tuple(s.reverse() if is_reversed else s for s in result.saddles))


def search_mapping(
    surface: PotentialSurface, mapping: AtomMapping, geometries: np.ndarray | None = None
) -> SearchResult:
    """Return the saddle points that are reached from guesses for one `mapping`.

    `geometries` [geometry, atom, 3] in Å are the starting points; by default, random conformers.
    """
    numbers, bonds = np.array(mapping.numbers), [*mapping.conserved_bonds, *mapping.reacting_bonds]
    if not nx.is_connected(build_network(len(numbers), bonds)):
        return SearchResult()
    if geometries is None:
        count = _CYCLIC_GUESS_COUNT if len(bonds) >= len(numbers) else _ACYCLIC_GUESS_COUNT
        geometries = embed_saddle(mapping, count, np.random.default_rng(0))
    guesses = relax_guesses(surface, mapping, geometries)
    is_intact = check_bonds(numbers, guesses.positions, bonds, mapping.reacting_bonds)
    saddles: list[Saddle] = []
    intermediates: list[str] = []
    successful_guesses: list[int] = []
    failure_count = 0
    for index in order_guesses(guesses.energies):
        guess, energy = guesses.positions[index], guesses.energies[index]
        if failure_count == _MAX_FAILED_GUESSES or len(successful_guesses) == _MAX_CONFORMERS:
            break
        if not is_intact[index] or any(
            energy > guesses.energies[other] + _CONFORMER_WINDOW
            or _is_same_conformer(mapping, guess, mapping, guesses.positions[other])
            for other in successful_guesses
        ):
            continue
        for outcome in _converge_guess(surface, mapping, guess):
            if isinstance(outcome, Saddle):
                saddles.append(outcome)
                successful_guesses.append(index)
                break
            intermediates.append(outcome)
        else:
            failure_count += 1
    return SearchResult(tuple(saddles), tuple(dict.fromkeys(intermediates)))


def order_guesses(energies: np.ndarray) -> np.ndarray:
    """Return the indices by rising `energies` [guess] in eV, with those that repeat one last.

    Otherwise copies of a conformer without a saddle point, such as trans-HOCO for H + CO2, would
    use up the failures that are allowed.
    """
    order = np.argsort(energies)
    is_repeated = np.diff(energies[order], prepend=-np.inf) < _SAME_GUESS_TOLERANCE
    return order[np.argsort(is_repeated, kind="stable")]


def _converge_guess(
    surface: PotentialSurface, mapping: AtomMapping, midpoint: np.ndarray
) -> Iterator[Saddle | str]:
    """Yield each saddle point near `midpoint`, or the other molecules that it leads to."""
    expected_keys = _compute_side_keys(mapping)
    for start in generate_saddle_guesses(surface, mapping, midpoint):
        positions = follow_eigenvector(surface, mapping, start)
        if positions is None:
            continue
        actual = find_connected_minima(surface, mapping, trace_path(surface, mapping, positions))
        if _compute_side_keys(actual) == expected_keys[::-1]:
            actual = actual.reverse()
        matches = [a == b for a, b in zip(_compute_side_keys(actual), expected_keys, strict=True)]
        if all(matches) and (saddle := _characterize_saddle(surface, actual, positions)):
            yield saddle
        elif sum(matches) == 1 and len({*_compute_side_keys(actual)}) == 2:
            yield _name_molecules(actual.reverse() if matches[0] else actual)


def _characterize_saddle(
    surface: PotentialSurface, mapping: AtomMapping, positions: np.ndarray
) -> Saddle | None:
    """Return the lowest conformer if it still connects both sides, or else the one given."""
    numbers = np.array(mapping.numbers)
    for search_conformers in True, False:
        try:
            point = characterize_point(
                surface,
                numbers,
                positions,
                mapping.conserved_bonds,
                reacting_bonds=mapping.reacting_bonds,
                search_conformers=search_conformers,
            )
        except CalculationError:
            continue
        path = trace_path(surface, mapping, point.positions)
        if find_connected_minima(surface, mapping, path) == mapping:
            return Saddle(
                point,
                mapping.broken_bonds,
                mapping.formed_bonds,
                path.mode,
                path.compute_arc_lengths(numbers),
                path.energies,
                compute_dividing_surfaces(surface, point, path),
            )
    return None


def _compute_side_keys(mapping: AtomMapping) -> list[str]:
    sides = mapping.reactant_bonds, mapping.product_bonds
    return [compute_graph_key(mapping.numbers, bonds) for bonds in sides]


def _name_molecules(mapping: AtomMapping) -> str:
    graphs = split_molecules(mapping.numbers, mapping.reactant_bonds)
    return " + ".join(identify_species(graph).name for graph in graphs)


def _is_same_conformer(
    mapping: AtomMapping,
    positions: np.ndarray,
    other_mapping: AtomMapping,
    other_positions: np.ndarray,
) -> bool:
    """Return whether renumbering, reflection and internal rotation relate two geometries."""
    if mapping.key != other_mapping.key:
        return False
    structures = (mapping, positions), (other_mapping, other_positions)
    if len(mapping.reactant_bonds | mapping.product_bonds) < len(positions):  # no ring
        first, second = (_list_stereocentres(*structure) for structure in structures)
        return first in (second, sorted((colour, -parity) for colour, parity in second))
    return _build_frame(*structures[0]).is_equivalent(_build_frame(*structures[1]))


def _list_stereocentres(mapping: AtomMapping, positions: np.ndarray) -> list[tuple[int, int]]:
    """Return the colour and the handedness of each atom that has four different neighbours."""
    colours = compute_atom_colours(mapping)
    network = build_network(len(positions), list(mapping.reactant_bonds | mapping.product_bonds))
    centres = []
    for atom, neighbours in network.adj.items():
        if len({colours[other] for other in neighbours}) == len(neighbours) == 4:
            first, *others = positions[sorted(neighbours, key=colours.__getitem__)]
            centres.append((colours[atom], int(np.sign(np.linalg.det(others - first)))))
    return sorted(centres)


def _build_frame(mapping: AtomMapping, positions: np.ndarray) -> RigidFrame:
    bonds = sorted(mapping.reactant_bonds | mapping.product_bonds)
    rotors = [torsion for torsion in find_torsions(positions, bonds) if torsion.top]
    return RigidFrame(np.array(mapping.numbers), positions, bonds, rotors)
