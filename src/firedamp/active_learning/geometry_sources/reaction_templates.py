"""Starting geometries and distance restraints for minima and for elementary reactions."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from ase.data import covalent_radii

from firedamp.active_learning.geometry_sources.molecule_enumeration import (
    MoleculeFamily,
    attach_partner,
    draw_weighted,
    embed_molecule,
)

_PAULING_LENGTH = 0.33  # Å; a bond of order n is longer than a single bond by -ln(n) times this
_SATURATED_NEIGHBOUR_COUNTS = {6: 4, 7: 3, 14: 4, 15: 3}  # by atomic number; 2 for any other


class DistanceRestraint(NamedTuple):
    """Holds two atoms near a distance in Å."""

    first: int
    second: int
    distance: float


class ReactionGuess:
    """A molecule or radical, and the restraints that hold it near a saddle point.

    Attributes:
        atoms: The molecule, followed by its reaction partner if it has one.
        restraints: Empty for a minimum.
    """

    def __init__(
        self, smiles: str, template: str, family: MoleculeFamily, rng: np.random.Generator
    ) -> None:
        """Apply the template of that name, or raise `RejectedSample` if it fits nowhere."""
        self._family, self._rng = family, rng
        self.atoms, self._bond_counts = embed_molecule(smiles, rng)
        self._radical_site: int | None = None
        biradical_probability = 0.06 if family.min_carbon_count else 0.3
        for probability in TEMPLATES[template].radical_probability, biradical_probability:
            if len(self.atoms) < 3 or 1 not in self.atoms.numbers or rng.random() > probability:
                break
            self._remove_hydrogen()
        self.restraints = TEMPLATES[template].build_restraints(self)

    def restrain_abstraction(self) -> list[DistanceRestraint]:
        """A partner takes a hydrogen atom."""
        hydrogen = self._draw_index(self._hydrogens)
        return self._restrain_transfer(hydrogen, self._add_partner(hydrogen, 1.3))

    def restrain_addition(self) -> list[DistanceRestraint]:
        """A partner adds to an unsaturated atom."""
        neighbour_counts = (self._bond_counts == 1).sum(axis=1)
        site = self._draw_index(
            atom
            for atom in self._heavy_atoms
            if neighbour_counts[atom] < _SATURATED_NEIGHBOUR_COUNTS.get(self.atoms.numbers[atom], 2)
        )
        return [self._restrain_stretch(site, self._add_partner(site, 2.0), 1.2, 2.0)]

    def restrain_scission(self) -> list[DistanceRestraint]:
        """A bond breaks: β-scission in a radical, and otherwise homolysis."""
        max_ratio = 2.4 if self._radical_site is None else 1.65
        return [self._restrain_stretch(*self._draw_bond(), 1.15, max_ratio)]

    def restrain_elimination(self) -> list[DistanceRestraint]:
        """A bond breaks, while a hydrogen atom moves from its first side to its second."""
        first, second = self._draw_bond()
        from_first, from_second = self._bond_counts[[first, second]]
        is_acceptor = (from_second == 0) | ((from_second == 1) & (self.atoms.numbers > 1))
        acceptor = self._draw_index(np.flatnonzero(is_acceptor & (from_second < from_first)))
        hydrogen = self._draw_index(
            atom for atom in self._hydrogens if 0 < from_first[atom] < min(from_second[atom], 4)
        )
        stretch = self._restrain_stretch(first, second, 1.15, 1.65)
        return [stretch, *self._restrain_transfer(hydrogen, acceptor)]

    def restrain_shift(self) -> list[DistanceRestraint]:
        """A hydrogen atom moves to the radical site, through a ring of three to seven atoms."""
        acceptor = self._draw_acceptor()
        hydrogen = self._draw_index(
            atom for atom in self._hydrogens if 2 <= self._bond_counts[acceptor, atom] <= 6
        )
        return self._restrain_transfer(hydrogen, acceptor)

    def restrain_closure(self) -> list[DistanceRestraint]:
        """The radical site, or else any heavy atom, closes a ring of three to six atoms."""
        acceptor = self._draw_acceptor()
        target = self._draw_index(
            atom for atom in self._heavy_atoms if 2 <= self._bond_counts[acceptor, atom] <= 5
        )
        return [self._restrain_stretch(acceptor, target, 1.15, 1.55)]

    def restrain_cycloreversion(self) -> list[DistanceRestraint]:
        """Two bonds of a ring break together, as in a retro-Diels-Alder reaction."""
        import networkx as nx  # slow to import

        rings = nx.chordless_cycles(nx.Graph(self._bond_counts == 1), length_bound=7)
        ring = draw_weighted({tuple(ring): 1.0 for ring in rings if len(ring) > 3}, self._rng)
        atoms = np.roll(ring, self._rng.integers(len(ring))).tolist()
        ratio = self._rng.uniform(1.2, 1.6)
        return [
            self._restrain_stretch(first, second, 0.92 * ratio, 1.08 * ratio)
            for first, second in (atoms[:2], atoms[2:4])
        ]

    @property
    def _hydrogens(self) -> np.ndarray:
        return np.flatnonzero(self.atoms.numbers == 1)

    @property
    def _heavy_atoms(self) -> np.ndarray:
        return np.flatnonzero(self.atoms.numbers > 1)

    def _draw_index(self, indices: Iterable[int]) -> int:
        return int(draw_weighted(dict.fromkeys(indices, 1.0), self._rng))

    def _draw_acceptor(self) -> int:
        site = self._radical_site
        return self._draw_index(self._heavy_atoms) if site is None else site

    def _draw_bond(self) -> tuple[int, int]:
        """Favour bonds between heavy atoms, and those in the β position of the radical site."""
        site, weights = self._radical_site, {}
        for first, second in np.argwhere(self._bond_counts == 1).tolist():
            is_heavy = self.atoms.numbers[[first, second]].min() > 1
            is_beta = site is not None and self._bond_counts[site, first] == 1 and second != site
            weights[first, second] = (4.0 if is_heavy else 1.0) * (10 if is_beta else 1)
        return draw_weighted(weights, self._rng)

    def _get_donor(self, hydrogen: int) -> int:
        return int((self._bond_counts[hydrogen] == 1).argmax())

    def _remove_hydrogen(self) -> None:
        """Favour those on heteroatoms, which are fewer."""
        numbers = self.atoms.numbers
        weights = {h: 1.0 if numbers[self._get_donor(h)] == 6 else 3.0 for h in self._hydrogens}
        hydrogen = draw_weighted(weights, self._rng)
        is_kept = np.arange(len(numbers)) != hydrogen
        self._radical_site = int(is_kept[: self._get_donor(hydrogen)].sum())
        self.atoms, self._bond_counts = self.atoms[is_kept], self._bond_counts[is_kept][:, is_kept]

    def _add_partner(self, target: int, distance: float) -> int:
        """Return the index of the partner's reacting atom."""
        partner, _ = embed_molecule(draw_weighted(self._family.partners, self._rng), self._rng)
        self.atoms = attach_partner(self.atoms, target, partner, distance, self._rng)
        return len(self.atoms) - len(partner)

    def _get_bond_length(self, first: int, second: int) -> float:
        numbers = self.atoms.numbers[[first, second]]
        return covalent_radii[numbers].sum() + 0.06 * (numbers == 1).all()

    def _restrain_stretch(
        self, first: int, second: int, min_ratio: float, max_ratio: float
    ) -> DistanceRestraint:
        ratio = self._rng.uniform(min_ratio, max_ratio)
        return DistanceRestraint(first, second, ratio * self._get_bond_length(first, second))

    def _restrain_transfer(self, hydrogen: int, acceptor: int) -> list[DistanceRestraint]:
        """Pauling's orders of the breaking and the forming bond sum to one."""
        order = self._rng.uniform(0.15, 0.85)
        orders = (self._get_donor(hydrogen), order), (acceptor, 1 - order)
        return [
            DistanceRestraint(
                atom, hydrogen, self._get_bond_length(atom, hydrogen) - _PAULING_LENGTH * np.log(n)
            )
            for atom, n in orders
        ]


class ReactionTemplate(NamedTuple):
    """A class of stationary points."""

    weight: float  # for sampling
    radical_probability: float  # that the molecule first loses a hydrogen atom
    build_restraints: Callable[[ReactionGuess], list[DistanceRestraint]]


TEMPLATES = {
    "minimum": ReactionTemplate(7, 0.55, lambda _: []),
    "abstraction": ReactionTemplate(3, 0.2, ReactionGuess.restrain_abstraction),
    "scission": ReactionTemplate(3, 0.7, ReactionGuess.restrain_scission),
    "addition": ReactionTemplate(2, 0.55, ReactionGuess.restrain_addition),
    "shift": ReactionTemplate(1.5, 0.85, ReactionGuess.restrain_shift),
    "closure": ReactionTemplate(1.5, 0.65, ReactionGuess.restrain_closure),
    "cycloreversion": ReactionTemplate(2.5, 0.15, ReactionGuess.restrain_cycloreversion),
    "elimination": ReactionTemplate(2.5, 0.4, ReactionGuess.restrain_elimination),
}
