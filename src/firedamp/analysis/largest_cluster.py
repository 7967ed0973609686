"""The size, composition and rings of the molecule with the most carbon, over time."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Bond, Molecule
from firedamp.analysis.exposure import CURVE_POINT_COUNT
from firedamp.analysis.transfers import is_transfer

RING_SIZES = range(3, 8)
_RING_ELEMENTS = 6, 7, 8, 16  # a metal would make the search explode


class RingTracker:
    """The rings of 3 to 7 atoms of C, N, O and S that no bond crosses, as bonds change.

    Args:
        numbers: [atom] atomic numbers.
    """

    def __init__(self, numbers: np.ndarray) -> None:
        self._neighbours: dict[int, set[int]] = {
            atom: set() for atom in np.flatnonzero(np.isin(numbers, _RING_ELEMENTS)).tolist()
        }
        self._rings: set[frozenset[int]] = set()
        self._changed_atoms: set[int] = set()

    def toggle_bond(self, bond: Bond) -> None:
        """Add `bond` if it is absent, and otherwise remove it."""
        if all(atom in self._neighbours for atom in bond):
            for atom, other in bond, bond[::-1]:
                self._neighbours[atom] ^= {other}
            self._changed_atoms.update(bond)

    def count_rings(self, molecule: Molecule) -> Counter[int]:
        """Return the number of rings in `molecule`, by size."""
        atoms = set(molecule.atoms)
        # Rings elsewhere are updated when their molecule is asked for.
        changed, searched = self._changed_atoms & atoms, set[int]()
        self._changed_atoms -= changed
        self._rings = {ring for ring in self._rings if ring.isdisjoint(changed)}
        for atom in changed:
            searched.add(atom)
            for neighbour in self._neighbours[atom] - searched:
                self._rings.update(self._extend_path([atom, neighbour], searched))
        return Counter(len(ring) for ring in self._rings if ring <= atoms)

    def _extend_path(self, path: list[int], excluded: set[int]) -> Iterator[frozenset[int]]:
        for atom in self._neighbours[path[-1]] - excluded:
            bonded = self._neighbours[atom]
            if atom in path or not bonded.isdisjoint(path[1:-1]):
                continue
            if path[0] in bonded:
                yield frozenset([*path, atom])
            elif len(path) + 1 < RING_SIZES[-1]:
                yield from self._extend_path([*path, atom], excluded)


def track_largest_cluster(history: History) -> list[dict[str, Any]]:
    """Return the rows of largest_cluster.csv for `history`, at up to 201 of its row times.

    Of molecules with equal numbers of carbon atoms, the one with the most atoms counts. Ring counts
    are None once an atom has been inserted into a molecule, or deleted from one.
    """
    tracker, rings = history.species_tracker, RingTracker(history.numbers)
    compositions = {name: species.composition for name, species in tracker.species.items()}
    ranks = {name: (counts["C"], counts.total(), name) for name, counts in compositions.items()}
    molecules: dict[str, set[Molecule]] = {}
    for molecule in tracker.initial_molecules:
        molecules.setdefault(molecule.name, set()).add(molecule)
    for bond in tracker.initial_bonds:
        rings.toggle_bond(bond)
    row_indices = np.linspace(0, len(history.time_indices) - 1, CURVE_POINT_COUNT).round()
    time_indices = history.time_indices[np.unique(row_indices).astype(int)]
    rows, pending, has_all_bonds = [], tracker.timeline[::-1], True
    for time_index, time in zip(time_indices, history.get_times(time_indices), strict=True):
        while pending and pending[-1].time_index <= time_index:
            event = pending.pop()
            has_all_bonds &= not (is_transfer(event) and event.reactants and event.products)
            for bond in event.broken + event.formed:
                rings.toggle_bond(bond)
            for molecule in event.products:
                molecules.setdefault(molecule.name, set()).add(molecule)
            for molecule in event.reactants:
                molecules[molecule.name].remove(molecule)
                if not molecules[molecule.name]:
                    del molecules[molecule.name]
        if not molecules:
            continue
        name = max(molecules, key=ranks.__getitem__)
        counts, ring_counts = compositions[name], rings.count_rings(next(iter(molecules[name])))
        rows.append(
            {
                "time_ps": float(time),
                "species": name,
                "atoms": counts.total(),
                "carbon_atoms": counts["C"],
                "c_h_ratio": counts["C"] / counts["H"] if counts["H"] else None,
            }
            | {f"rings_{size}": ring_counts[size] if has_all_bonds else None for size in RING_SIZES}
        )
    return rows
