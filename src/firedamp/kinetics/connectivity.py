"""Whether a set of reversible steps can take a mixture to chemical equilibrium."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction

from firedamp.analysis.events import Reaction


class Connectivity:
    """Tracks the species that can form and the quantities that every step conserves.

    Equilibrium is reached if all species can form and only the elements are conserved.

    Args:
        names: All species.
        initial_names: Those of the starting mixture.
    """

    def __init__(self, names: Sequence[str], initial_names: Iterable[str]) -> None:
        # A sparse, exact [invariant, species] matrix, and the invariants that hold each species.
        self._invariants = {name: {name: Fraction(1)} for name in names}
        self._invariant_keys = {name: {name} for name in names}
        # Steps of which neither side can form yet, under each species that they lack.
        self._blocked: dict[str, set[Reaction]] = defaultdict(set)
        self.reachable = set(initial_names)

    @property
    def invariant_count(self) -> int:
        """The number of independent linear combinations of populations that no step changes."""
        return len(self._invariants)

    def is_extended_by(self, reaction: Reaction) -> bool:
        """Return whether `reaction` forms a new species or changes a conserved quantity."""
        reactants, products = (self.reachable.issuperset(side) for side in reaction)
        if reactants != products:
            return True
        return reactants and bool(self._compute_changes(reaction))

    def add_step(self, reaction: Reaction) -> None:
        """Add `reaction` in both directions."""
        pending = [reaction]
        while pending:
            step = pending.pop()
            missing = set(step.reactants + step.products) - self.reachable
            is_active = any(map(self.reachable.issuperset, step))
            for name in missing:
                if is_active:
                    pending += self._blocked.pop(name, ())
                else:
                    self._blocked[name].add(step)
            if is_active:
                self.reachable |= missing
                self._remove_invariant(self._compute_changes(step))

    def _compute_changes(self, reaction: Reaction) -> dict[str, Fraction]:
        """Return the nonzero changes that `reaction` makes, by invariant."""
        changes: dict[str, Fraction] = defaultdict(Fraction)
        for sign, side in zip((-1, 1), reaction, strict=True):
            for name in side:
                for key in self._invariant_keys[name]:
                    changes[key] += sign * self._invariants[key][name]
        return {key: change for key, change in changes.items() if change}

    def _remove_invariant(self, changes: dict[str, Fraction]) -> None:
        """One step of sparse Gaussian elimination, after which `changes` would be zero."""
        if not changes:
            return
        pivot = min(changes, key=lambda key: (len(self._invariants[key]), key))  # least fill-in
        factors = {key: change / changes[pivot] for key, change in changes.items() if key != pivot}
        for name, coefficient in self._invariants.pop(pivot).items():
            self._invariant_keys[name].remove(pivot)
            for key, factor in factors.items():
                row = self._invariants[key]
                row[name] = row.get(name, 0) - factor * coefficient
                self._invariant_keys[name].add(key)
                if not row[name]:
                    del row[name]
                    self._invariant_keys[name].remove(key)
