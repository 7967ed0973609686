"""Groups bond changes into reaction events.

Changes belong to one event while they follow each other within the minimum lifetime, at most two
bonds apart. An event converts complete molecules into complete molecules. So every event balances,
and replaying them from the first frame gives the molecules of any later one. An event that is
reversed at once is a recrossing, and is dropped.

A *time index* is an integer multiple of a fixed time unit, such as the MD step.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.graphs import MAX_SMILES_ATOMS, MolecularGraph
from firedamp.chemistry.species import Species, identify_species

type Bond = tuple[int, int]
# Soot or a metal surface never stops changing, and must still be counted.
MAX_EVENT_LIFETIMES = 3
RECROSSING_LIFETIMES = 2  # one vibration of a weak bond such as HO-OO takes that long
_OVERSIZED_SITE = -1  # an oversized molecule is one site, since identifying it is slow
_STRICT_VALENCE_ELEMENTS = {6, 7, 8, 14}  # C, N, O and Si, whose rings obey their valences


@dataclass(frozen=True, eq=False, slots=True)
class Molecule:
    """One molecule and its sorted atom indices, from its formation to its consumption."""

    name: str
    atoms: tuple[int, ...]


class Reaction(NamedTuple):
    """The species names on each side, with one entry for each molecule."""

    reactants: tuple[str, ...]
    products: tuple[str, ...]

    def __str__(self) -> str:
        return " => ".join(" + ".join(side) for side in self)

    @property
    def reverse(self) -> "Reaction":
        """The reaction in the opposite direction."""
        return Reaction(self.products, self.reactants)

    @property
    def is_exchange(self) -> bool:
        """Whether atoms move but the species are unchanged: OH + H2O => H2O + OH."""
        return self.reactants == self.products


class Event(NamedTuple):
    """One occurrence of a reaction, with its molecules and its bond changes."""

    time_index: int  # of its last bond change
    start_time_index: int  # of its first bond change
    reaction: Reaction
    reactants: tuple[Molecule, ...]
    products: tuple[Molecule, ...]
    broken: tuple[Bond, ...]
    formed: tuple[Bond, ...]

    @property
    def atoms(self) -> list[int]:
        """The sorted atom indices of all reactants."""
        return sorted(atom for molecule in self.reactants for atom in molecule.atoms)


@dataclass(eq=False)
class _PendingEvent:
    """An event to which further bond changes may still be added."""

    start_time_index: int
    last_time_index: int
    sites: set[int]  # the atoms at which a further change belongs to it
    changed_bonds: set[Bond]


class SpeciesTracker:
    """Tracks molecules and events. Every atom is in exactly one molecule at every time index.

    A hydrogen atom in transfer stays with its donor until that bond breaks, so CH4 + OH gives
    CH3 + H2O with no CH5O in between. Likewise, a saturated atom closes no three-membered ring: a
    hot CH3OO that bends sharply is still CH3OO.

    Args:
        numbers: [atom] atomic numbers.
        initial_bonds: [bond, 2] atom indices, the lower one first.
        lifetime: The minimum lifetime of a molecule, in time indices.
        isotopes: [atom] mass numbers, with 0 for the natural abundance.

    Attributes:
        species: Every species identified so far, by name.
        events: The final events, in order of time.
        timeline: `events`, and any transfers that `separate_transfers` adds.
        recrossings: The number of events that were dropped as recrossings, by reaction.
        initial_molecules: The molecules of the first frame.
        initial_bonds: Their bonds.
        counts: The current number of molecules, by species name.
    """

    def __init__(
        self,
        numbers: np.ndarray,
        initial_bonds: np.ndarray,
        lifetime: int,
        isotopes: np.ndarray | None = None,
    ) -> None:
        self.species: dict[str, Species] = {}
        self.events: list[Event] = []
        self.timeline = self.events
        self.recrossings: Counter[Reaction] = Counter()
        # Events that may still turn out to be recrossings, by their products, in order of time.
        self._provisional_events: dict[tuple[Molecule, ...], Event] = {}
        self._lifetime = lifetime
        self._numbers: list[int] = []
        self._adjacency: list[list[int]] = []
        self._final_adjacency: list[list[int]] = []  # the bonds as of the last closed event
        # Bonds that are deferred until their atoms have a free valence.
        self._deferred_bonds: dict[Bond, None] = {}
        self._pending_events: set[_PendingEvent] = set()
        self._pending_by_site: dict[int, _PendingEvent] = {}
        self._sort_keys: dict[str, tuple[int, int, str]] = {}
        self._molecule_by_atom: dict[int, Molecule] = {}
        self.initial_bonds: list[Bond] = []
        self.initial_molecules: list[Molecule] = []
        self.counts: Counter[str] = Counter()
        self.add_atoms(numbers, initial_bonds, isotopes)

    def add_atoms(
        self, numbers: np.ndarray, bonds: np.ndarray, isotopes: np.ndarray | None
    ) -> None:
        """Append atoms, as further initial molecules. `isotopes` is that of all atoms."""
        indices = range(len(self._numbers), len(self._numbers) + len(numbers))
        self._isotopes = isotopes.tolist() if isotopes is not None and isotopes.any() else None
        self._numbers += numbers.tolist()
        self._adjacency += [[] for _ in indices]
        self._deferred_bonds |= dict.fromkeys(map(tuple, bonds.tolist()))
        self.initial_bonds += self._add_deferred_bonds()
        self._final_adjacency += [self._adjacency[atom].copy() for atom in indices]
        molecules = self._find_molecules(indices)
        self.initial_molecules += molecules
        self.counts.update(molecule.name for molecule in molecules)
        self._molecule_by_atom |= {a: molecule for molecule in molecules for a in molecule.atoms}

    def apply_changes(self, changes: np.ndarray) -> None:
        """Process `changes` that are later than all previous ones.

        Args:
            changes: [change, 4] time index, lower atom, higher atom, and 1 if formed, else 0.
        """
        numbers = self._numbers  # a tie for a hydrogen atom goes to the heavier partner
        ordered = sorted(changes.tolist(), key=lambda r: (r[0], -numbers[r[1]] - numbers[r[2]], r))
        for time_index, rows in groupby(ordered, key=lambda row: row[0]):
            self.finalize_events(time_index - 1)
            for _, first, second, formed in rows:
                if formed:
                    self._deferred_bonds[first, second] = None
                elif (first, second) in self._deferred_bonds:
                    del self._deferred_bonds[first, second]
                else:
                    self._adjacency[first].remove(second)
                    self._adjacency[second].remove(first)
                    self._record_change((first, second), time_index)
            for bond in self._add_deferred_bonds():
                self._record_change(bond, time_index)

    def finalize_events(self, confirmed_time_index: float = np.inf) -> None:
        """Close expired events. All changes up to `confirmed_time_index` must be applied."""
        expired = [
            pending
            for pending in self._pending_events
            if pending.last_time_index + self._lifetime <= confirmed_time_index
        ]
        for time_index in sorted({pending.last_time_index for pending in expired}):
            self._close_events(
                [pending for pending in expired if pending.last_time_index == time_index],
                time_index,
            )
        final_time_index = confirmed_time_index - (RECROSSING_LIFETIMES + 1) * self._lifetime
        while self._provisional_events:
            oldest = next(iter(self._provisional_events.values()))
            if oldest.time_index > final_time_index:
                break
            self.events.append(self._provisional_events.pop(oldest.products))

    def _add_deferred_bonds(self) -> list[Bond]:
        added = []
        for first, second in list(self._deferred_bonds):
            if not self._must_defer(first, second):
                del self._deferred_bonds[first, second]
                self._adjacency[first].append(second)
                self._adjacency[second].append(first)
                added.append((first, second))
        return added

    def _must_defer(self, *bond: int) -> bool:
        numbers, adjacency = self._numbers, self._adjacency
        saturated = {
            numbers[a] for a in bond if len(adjacency[a]) >= VALENCES.get(numbers[a], np.inf)
        }
        if saturated and all(numbers[atom] in _STRICT_VALENCE_ELEMENTS for atom in bond):
            return not set(adjacency[bond[0]]).isdisjoint(adjacency[bond[1]])
        return 1 in saturated

    def _record_change(self, bond: Bond, time_index: int) -> None:
        sites = {*bond, *self._adjacency[bond[0]], *self._adjacency[bond[1]]}
        if any(len(self._molecule_by_atom[atom].atoms) > MAX_SMILES_ATOMS for atom in bond):
            sites.add(_OVERSIZED_SITE)
        pending = _PendingEvent(time_index, time_index, sites, {bond})
        overlapping = {self._pending_by_site[s] for s in sites if s in self._pending_by_site}
        for other in overlapping:
            if (
                time_index - other.start_time_index <= MAX_EVENT_LIFETIMES * self._lifetime
                or other.last_time_index == time_index
            ):
                pending.start_time_index = min(pending.start_time_index, other.start_time_index)
                pending.sites |= {s for s in other.sites if self._pending_by_site.get(s) is other}
                pending.changed_bonds ^= other.changed_bonds
                self._pending_events.remove(other)
        self._pending_events.add(pending)
        self._pending_by_site |= dict.fromkeys(pending.sites, pending)

    def _close_events(self, pending_events: list[_PendingEvent], time_index: int) -> None:
        start_by_bond = {
            bond: pending.start_time_index
            for pending in pending_events
            for bond in pending.changed_bonds
        }
        for pending in pending_events:
            self._pending_events.remove(pending)
            for site in pending.sites:
                if self._pending_by_site.get(site) is pending:
                    del self._pending_by_site[site]
        # Changes that cancelled are gone, which may leave groups with no molecule in common.
        groups: list[tuple[set[Molecule], list[Bond]]] = []
        for bond in sorted(start_by_bond):
            molecules, bonds = {self._molecule_by_atom[atom] for atom in bond}, [bond]
            for group in [group for group in groups if group[0] & molecules]:
                groups.remove(group)
                molecules, bonds = molecules | group[0], group[1] + bonds
            groups.append((molecules, bonds))
        for molecules, bonds in groups:
            self._create_event(
                self._sort_molecules(molecules),
                sorted(bonds),
                min(map(start_by_bond.__getitem__, bonds)),
                time_index,
            )

    def _create_event(
        self,
        reactants: tuple[Molecule, ...],
        bonds: list[Bond],
        start_time_index: int,
        time_index: int,
    ) -> None:
        broken = tuple((a, b) for a, b in bonds if b in self._final_adjacency[a])
        formed = tuple(bond for bond in bonds if bond not in broken)
        for a, b in (*broken, *(bond[::-1] for bond in broken)):
            self._final_adjacency[a].remove(b)
        for a, b in (*formed, *(bond[::-1] for bond in formed)):
            self._final_adjacency[a].append(b)
        earlier = self._provisional_events.get(reactants)
        if (
            earlier
            and (earlier.formed, earlier.broken) == (broken, formed)
            and time_index - earlier.time_index <= RECROSSING_LIFETIMES * self._lifetime
        ):
            products = self._provisional_events.pop(reactants).reactants
            self.recrossings[earlier.reaction] += 1
        else:
            products = self._sort_molecules(
                self._find_molecules(a for m in reactants for a in m.atoms)
            )
            reaction = Reaction(*(tuple(m.name for m in side) for side in (reactants, products)))
            self._provisional_events[products] = Event(
                time_index, start_time_index, reaction, reactants, products, broken, formed
            )
        self._molecule_by_atom |= {
            atom: molecule for molecule in products for atom in molecule.atoms
        }
        self.counts.subtract(molecule.name for molecule in reactants)
        self.counts.update(molecule.name for molecule in products)

    def _sort_molecules(self, molecules: Iterable[Molecule]) -> tuple[Molecule, ...]:
        return tuple(sorted(molecules, key=lambda m: (self._sort_keys[m.name], m.atoms)))

    def _find_molecules(self, atoms: Iterable[int]) -> list[Molecule]:
        """Return the molecules that contain any of `atoms`."""
        molecules, visited = [], set()
        for root in atoms:
            if root in visited:
                continue
            member_atoms, local_indices = [root], {root: 0}
            for atom in member_atoms:
                for other in self._final_adjacency[atom]:
                    if other not in local_indices:
                        local_indices[other] = len(member_atoms)
                        member_atoms.append(other)
            visited.update(member_atoms)
            bonds = [
                (local_indices[a], local_indices[b])
                for a in member_atoms
                for b in self._final_adjacency[a]
            ]
            numbers = tuple(self._numbers[atom] for atom in member_atoms)
            labels = tuple(self._isotopes[atom] for atom in member_atoms) if self._isotopes else ()
            edges = tuple((a, b) for a, b in bonds if a < b)
            species = identify_species(
                MolecularGraph(numbers, edges, labels if any(labels) else ())
            )
            if species.name not in self.species:
                self.species[species.name] = species
                # As chemists write a reaction: the most carbon first, then the most atoms.
                self._sort_keys[species.name] = -numbers.count(6), -len(numbers), species.name
            molecules.append(Molecule(species.name, tuple(sorted(member_atoms))))
        return molecules
