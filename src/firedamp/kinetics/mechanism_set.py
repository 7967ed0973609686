"""Builds an analysis's mechanism files, and the populations that Cantera predicts from them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cantera as ct
import numpy as np

from firedamp.analysis.events import Reaction
from firedamp.analysis.exposure import CURVE_POINT_COUNT
from firedamp.analysis.populations import Populations
from firedamp.analysis.rates import RateParameters, Rates
from firedamp.chemistry.species import Species
from firedamp.kinetics.mechanism import (
    Mechanism,
    SpeciesSet,
    create_reaction_entry,
)
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.reference_files import format_cantera_error
from firedamp.kinetics.reversible_steps import (
    HIGH_DEVIATION_MARK,
    ReversibleSteps,
    get_flame_products,
)
from firedamp.kinetics.spin import is_spin_forbidden

MECHANISM_FILE, MD_FIT_FILE = MECHANISM_FILES = "mechanism.yaml", "md_fit.yaml"
_MAX_PREDICTED_SPECIES = 5000  # the time of Cantera's integration is quadratic in their number


class MechanismSet:
    """The mechanisms of one analysis; empty if `rates` is None.

    Attributes:
        mechanism: The reversible mechanism. None without a temperature, or with isotopes.
        md_fit: Each observed direction as an irreversible step with its apparent rate constant.
        sources: The source of each species' thermochemistry.
        predicted: For each run, times (ps) and the [time, species] counts that `md_fit` gives.
        notes: Warnings for the summary.
    """

    def __init__(
        self,
        rates: Rates | None,
        species: Mapping[str, Species],
        populations: Populations,
        reference: ReferenceMechanism,
        comparison: ReferenceComparison,
    ) -> None:
        self._species, self._populations = species, populations
        self._reference, self._comparison = reference, comparison
        self._fitted_entries: dict[Reaction, dict[str, Any] | None] = {}
        self.notes = list(comparison.notes)
        self.sources: dict[str, str] = {}
        self.mechanism: Mechanism | None = None
        self.md_fit: Mechanism | None = None
        self.predicted: list[tuple[np.ndarray, np.ndarray]] = []
        if not rates:
            return
        try:
            max_temperature = np.nan_to_num(rates.exposure.temperature).max()
            species_set = SpeciesSet(species, reference, max_temperature)
            self.sources = species_set.sources
            self.md_fit = self._build_md_fit(rates.apparent, species_set)
            self.mechanism = self._build_mechanism(rates, species_set)
        except ct.CanteraError as error:  # such as an element that has no stable isotope
            self.notes.append(f"Cantera cannot hold this mechanism: {format_cantera_error(error)}.")
        self.predicted = self._predict_populations(rates.apparent)

    def write_files(self, directory: Path) -> None:
        """Write those of `MECHANISM_FILES` that exist into `directory`."""
        for name, mechanism in (MECHANISM_FILE, self.mechanism), (MD_FIT_FILE, self.md_fit):
            if mechanism:
                mechanism.write(directory / name)

    def _build_mechanism(self, rates: Rates, species_set: SpeciesSet) -> Mechanism | None:
        if not rates.has_temperature:
            self.notes.append(
                f"There is no {MECHANISM_FILE}, since reversible steps need the temperature at "
                "which their rates were measured: give `temperature`."
            )
            return None
        if labelled := [name for name, one in self._species.items() if one.has_isotopes]:
            self.notes.append(
                f"There is no {MECHANISM_FILE}, since there is no thermochemistry for "
                f"isotopologues such as {labelled[0]}."
            )
            return None
        steps = self._select_steps(rates, self._species, species_set, self._comparison)
        if not steps.reaches_equilibrium:  # the reference's steps may need radicals not yet seen
            extended = dict(self._species) | get_flame_products(self._species.values())
            extended_set = SpeciesSet(extended, self._reference, rates.exposure.temperature.max())
            comparison = ReferenceComparison(self._reference, extended)
            extended_steps = self._select_steps(rates, extended, extended_set, comparison)
            if extended_steps.reaches_equilibrium:
                steps, species_set = extended_steps, extended_set
        entries = {name: e for name, e in species_set.entries.items() if name in steps.reachable}
        description = self._describe_mechanism(rates, steps)
        return Mechanism(entries, steps.entries, rates.exposure.runs[0], description)

    def _select_steps(
        self,
        rates: Rates,
        species: Mapping[str, Species],
        species_set: SpeciesSet,
        comparison: ReferenceComparison,
    ) -> ReversibleSteps:
        """Drop the species that cannot form, which Cantera's equilibria would still count."""
        while True:
            steps = ReversibleSteps(
                rates, species, species_set, self._reference, comparison, self._fitted_entries
            )
            if len(steps.reachable) == len(species):
                return steps
            species = {name: one for name, one in species.items() if name in steps.reachable}

    def _describe_mechanism(self, rates: Rates, steps: ReversibleSteps) -> str:
        lines = [
            *self._describe_runs(rates),
            "Every step is reversible, and MD rates keep to the collision limit both ways.",
            "MD rate constants include that density's third bodies and fall-off. Activation",
            "energies rest partly or wholly on collision theory, so rates at other temperatures",
            "are estimates. Each step's note gives its source.",
        ]
        if steps.omitted:
            lines.append(
                f"Observed but left out, as {self._reference.name} has no reversible rate:"
            )
            lines += [f"  {reaction} ({reason})" for reaction, reason in steps.omitted.items()]
        if dropped := [name for name in self._species if name not in steps.reachable]:
            lines.append(f"Left out, as no step with a rate forms them: {', '.join(dropped)}.")
        products = get_flame_products(self._species.values()).keys() & {"H2O", "CO2"}
        if missing := sorted(products - steps.reachable):
            lines.append(
                f"It lacks {' and '.join(missing)}, so it cannot describe full combustion."
            )
        if not steps.reaches_equilibrium:
            lines.append("There are too few steps to be sure of reaching chemical equilibrium.")
        return "\n".join(lines)

    def _build_md_fit(self, rates: Rates, species_set: SpeciesSet) -> Mechanism:
        entries = [
            create_reaction_entry(reaction, self._mark_step(rates, reaction), reversible=False)
            for reaction in rates.by_window
        ]
        lines = [
            f"NOT FOR SIMULATIONS: use {MECHANISM_FILE}. This file only reproduces the MD.",
            *self._describe_runs(rates),
            "Each direction is an irreversible step with its apparent rate constant, which counts",
            "hot molecules and spin-forbidden steps. Ranges in the notes are 90% intervals.",
        ]
        return Mechanism(species_set.entries, entries, rates.exposure.runs[0], "\n".join(lines))

    def _mark_step(self, rates: Rates, reaction: Reaction) -> RateParameters:
        step = rates.fit_step(reaction)
        remarks = [step.note]
        if is_spin_forbidden(reaction, self._species):
            remarks.append("SPIN-FORBIDDEN")
        if reaction in rates.distorted_reactions:
            remarks.append("DISTORTED BY HYPERDYNAMICS")
        if rates.has_high_deviation(reaction):
            remarks.append(HIGH_DEVIATION_MARK)
        return step._replace(note="; ".join(remarks))

    def _describe_runs(self, rates: Rates) -> list[str]:
        states = [
            f"  {row['temperature_K']:.0f} K and {row['pressure_bar']:.4g} bar"
            for row in rates.compute_conditions()
        ]
        start = " + ".join(f"{n} {name}" for name, n in self._populations.initial.most_common(8))
        return [
            f"Counted by firedamp in molecular dynamics of {start}, at:",
            *(states or ["  the run's temperature (not given)"]),
        ]

    def _predict_populations(self, rates: Rates) -> list[tuple[np.ndarray, np.ndarray]]:
        if not (self.md_fit and rates.by_window) or self._populations.transferred:  # an open system
            return []
        if len(self._species) > _MAX_PREDICTED_SPECIES:
            self.notes.append(
                f"The report does not overlay {MD_FIT_FILE}: it has {len(self._species):,} "
                f"species, and the limit is {_MAX_PREDICTED_SPECIES:,}."
            )
            return []
        cache, predicted = {}, []  # replicas under a thermostat share one prediction
        for run in rates.exposure.runs:
            state = np.concatenate(
                [run.edges, run.temperature, run.molecule_concentration]
            ).tobytes()
            key = state, frozenset(run.populations.initial.items())
            try:
                if key not in cache:
                    cache[key] = self.md_fit.predict_counts(run)
            except ct.CanteraError as error:
                self.notes.append(
                    f"Cantera could not run {MD_FIT_FILE}: {format_cantera_error(error)}."
                )
                return []
            predicted.append(
                (np.linspace(run.edges[0], run.edges[-1], CURVE_POINT_COUNT), cache[key])
            )
        return predicted
