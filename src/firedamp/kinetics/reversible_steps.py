"""Select the steps of mechanism.yaml: measured ones, and the reference's where the MD has none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from firedamp.analysis.events import Reaction
from firedamp.analysis.rates import RateParameters, Rates, Row
from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.connectivity import Connectivity
from firedamp.kinetics.mechanism import (
    SpeciesSet,
    create_reaction_entry,
    shorten_name,
)
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.reference_steps import ReferenceSteps
from firedamp.kinetics.reversible_fit import Observation, ReversibleFitter, remove_spectators
from firedamp.kinetics.spin import is_spin_forbidden

HIGH_DEVIATION_MARK = "HIGH MODEL DEVIATION"
# These must equilibrate by steps of their own, since the other species vanish once the fuel has.
_FLAME_PRODUCTS = "H", "H2", "O", "O2", "OH", "H2O", "HO2", "CO", "CO2", "N", "N2", "NO"

type StepKey = frozenset[tuple[str, ...]]


class ReversibleSteps:
    """Thermodynamically consistent reactions among `species`. `rates` must have temperatures.

    `fitted_entries` caches the measured steps of `rates`, for selections among other species.

    Attributes:
        entries: The reactions, for `Mechanism`.
        omitted: The reason why an observed reaction is not among them.
        reachable: The species that the steps can form from the starting mixtures.
        reaches_equilibrium: Whether the steps conserve nothing but the elements, among all
            species and among the flame products alone.
    """

    def __init__(
        self,
        rates: Rates,
        species: Mapping[str, Species],
        species_set: SpeciesSet,
        reference: ReferenceMechanism,
        comparison: ReferenceComparison,
        fitted_entries: dict[Reaction, dict[str, Any] | None],
    ) -> None:
        self._rates, self._species, self._comparison = rates, species, comparison
        self._reference_name = reference.name
        self._reference_steps = ReferenceSteps(reference, comparison, species)
        self._fitter = ReversibleFitter(
            species, species_set.entries, rates.exposure.temperature, fit_slope=rates.is_arrhenius
        )
        self._steps: dict[StepKey, Reaction] = {}
        self._measured_colliders: dict[StepKey, set[str]] = defaultdict(set)
        self.entries: list[dict[str, Any]] = []
        self.omitted: dict[Reaction, str] = {}
        self._counted_rows = {
            reaction: counted
            for reaction, rows in rates.rows.items()
            if (counted := list(filter(_has_thermal_count, rows)))
        }

        for reaction in filter(self._is_missing, self._counted_rows):
            if reaction not in fitted_entries:
                fitted_entries[reaction] = self._fit_entry(reaction)
            if entry := fitted_entries[reaction]:
                self._add_measured_step(reaction, entry)
        for reaction in filter(self._is_missing, rates.rows):
            self._replace_step(reaction)
        pool_names = [name for name in _FLAME_PRODUCTS if name in species]
        pool = self._complete_network(pool_names, pool_names, max_molecule_count=2)
        initial_names = {name for run in rates.exposure.runs for name in run.populations.initial}
        connectivity = self._complete_network(list(species), initial_names)
        self.reachable = connectivity.reachable
        self.reaches_equilibrium = all(
            network.invariant_count == self._count_elements(names)
            for network, names in [(pool, pool_names), (connectivity, list(species))]
        )

    def _is_missing(self, reaction: Reaction) -> bool:
        """Return whether `reaction` is among `species` and has no step yet."""
        has_species = all(name in self._species for side in reaction for name in side)
        return has_species and _get_key(reaction) not in self._steps

    def _fit_entry(self, reaction: Reaction) -> dict[str, Any] | None:
        """Return the entry of both directions of `reaction`; None without a usable MD rate."""
        if is_spin_forbidden(reaction, self._species):
            return None
        directions = [r for r in (reaction, reaction.reverse) if r in self._counted_rows]
        observations = {direction: self._observe(direction) for direction in directions}
        counts = {direction: float(o.counts.sum()) for direction, o in observations.items()}
        if not sum(counts.values()):
            return None
        fit = self._fitter.fit_step(observations)
        forward, reverse = (counts.get(r, 0) for r in (fit.reaction, fit.reaction.reverse))
        remarks = [f"MD events: {round(forward, 1):g} forward, {round(reverse, 1):g} reverse"]
        remarks.append("Ea fitted within bounds" if self._rates.is_arrhenius else "Ea ESTIMATED")
        if any(_get_surface_fraction(self._counted_rows[r][0]) < 0.9 for r in directions):
            remarks.append("corrected for electronic degeneracy")
        if fit.is_capped:
            remarks.append("A lowered to the collision limit")
        if any(map(self._rates.has_high_deviation, directions)):
            remarks.append(HIGH_DEVIATION_MARK)
        step = RateParameters(fit.A, fit.Ea, "; ".join(remarks))
        return create_reaction_entry(fit.reaction, step, reversible=True)

    def _add_measured_step(self, reaction: Reaction, entry: dict[str, Any]) -> None:
        self._add_entries(reaction, [entry])
        spectators = Counter(reaction.reactants) & Counter(reaction.products)
        if spectators.total() == 1:
            net_key = _get_key(remove_spectators(reaction))
            self._measured_colliders[net_key].update(map(shorten_name, spectators))

    def _observe(self, reaction: Reaction) -> Observation:
        """Return the counts and the exposure of the windows in which `reaction` was counted.

        The exposure is that of a real gas with as many collisions on the simulated surface.
        """
        exposure = self._rates.exposure
        rows = {row["temperature_K"]: row for row in self._counted_rows[reaction]}
        weights = np.zeros(len(exposure.temperature))
        for window in exposure.windows:
            if row := rows.get(window.temperature):
                weights[window.slices] = 1 / _get_surface_fraction(row)
        exposures = exposure.get_reaction_exposure(reaction) * weights
        return Observation(exposure.get_event_counts(reaction) * (exposures > 0), exposures)

    def _replace_step(self, reaction: Reaction) -> None:
        """Take the reference's rate for an observed `reaction` that has no usable MD rate."""
        is_forbidden = is_spin_forbidden(reaction, self._species)
        reason = "spin-forbidden" if is_forbidden else "no thermal rate constant"
        net_reaction = remove_spectators(reaction)
        if self._is_missing(net_reaction):
            self._add_reference_step(net_reaction, reason)
        if self._is_missing(reaction) and reaction.reverse not in self.omitted:
            self.omitted[reaction] = reason

    def _complete_network(
        self, names: list[str], initial_names: Iterable[str], max_molecule_count: float = np.inf
    ) -> Connectivity:
        """Add the reference's steps that equilibrium among `names` needs, the fastest first.

        Only steps among `names` count, with at most `max_molecule_count` molecules on a side.
        """
        connectivity, name_set = Connectivity(names, initial_names), set(names)

        def is_included(reaction: Reaction) -> bool:
            return all(len(s) <= max_molecule_count and name_set.issuperset(s) for s in reaction)

        for step in filter(is_included, self._steps.values()):
            connectivity.add_step(step)
        candidates = [r for r in self._comparison.get_reactions() if is_included(r)]
        candidates = [r for r in candidates if r == remove_spectators(r)]
        if any(map(connectivity.is_extended_by, candidates)):
            candidates.sort(key=lambda reaction: -self._expected_counts[reaction])
        while reaction := next(filter(connectivity.is_extended_by, candidates), None):
            candidates.remove(reaction)
            self._add_reference_step(reaction, "not observed, but needed to reach equilibrium")
            if not self._is_missing(reaction):
                connectivity.add_step(reaction)
        return connectivity

    @cached_property
    def _expected_counts(self) -> dict[Reaction, float]:
        """The number of events that the reference predicts of each of its reactions."""
        exposure = self._rates.apparent.exposure
        constants = self._comparison.compute_rate_constants(
            self._comparison.get_reactions(), exposure
        )
        return {
            r: float(np.nan_to_num(k) @ exposure.get_reactant_exposure(r.reactants))
            for r, k in constants.items()
        }

    def _add_reference_step(self, reaction: Reaction, reason: str) -> None:
        colliders = self._measured_colliders[_get_key(reaction)]
        if entries := self._reference_steps.copy_entries(reaction, sorted(colliders)):
            note = f"From {self._reference_name}, not from the MD: {reason}"
            self._add_entries(reaction, [entry | {"note": note} for entry in entries])

    def _add_entries(self, reaction: Reaction, entries: list[dict[str, Any]]) -> None:
        self.entries += entries
        self._steps[_get_key(reaction)] = reaction

    def _count_elements(self, names: list[str]) -> int:
        """Return the number of independent element balances among the species `names`."""
        if not names:
            return 0
        compositions = [self._species[name].composition for name in names]
        elements = sorted(set().union(*compositions))
        return int(np.linalg.matrix_rank([[c[e] for e in elements] for c in compositions]))


def get_flame_products(species: Iterable[Species]) -> dict[str, Species]:
    """Return the small molecules and radicals of a burnt gas with the elements of `species`."""
    elements = set().union(*(one.composition for one in species))
    products = (get_species_by_name()[name] for name in _FLAME_PRODUCTS)
    return {one.name: one for one in products if elements.issuperset(one.composition)}


def _has_thermal_count(row: Row) -> bool:
    """A count on a minor surface can be corrected, but not one through a spin crossing."""
    return "k" in row or ("k_on_surface" in row and row["surface_fraction"] > 0)


def _get_surface_fraction(row: Row) -> float:
    return row.get("surface_fraction") or 1.0


def _get_key(reaction: Reaction) -> StepKey:
    """Equal for both directions, whatever the order of the species."""
    return frozenset(tuple(sorted(side)) for side in reaction)
