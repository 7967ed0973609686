"""The complete analysis of one run, or of several pooled runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from firedamp.analysis import network
from firedamp.analysis.bond_history import History
from firedamp.analysis.boost import describe_time_distortion, is_time_reliable, summarize_boost
from firedamp.analysis.events import Reaction
from firedamp.analysis.fuel_conversion import FuelConversion
from firedamp.analysis.model_deviation import summarize_model_deviation
from firedamp.analysis.pooling import check_poolable
from firedamp.analysis.populations import Populations
from firedamp.analysis.rare_species import select_rare_species
from firedamp.analysis.rates import Rates, Row, ThermalRates, find_rate_blockers
from firedamp.analysis.replica_groups import ReplicaGroup, group_runs
from firedamp.analysis.run_metadata import merge_metadata
from firedamp.analysis.run_summary import describe_run, describe_unfinished_runs
from firedamp.kinetics.mechanism_set import MechanismSet
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.spin import is_spin_forbidden
from firedamp.kinetics.surface_fractions import compute_surface_fraction, follows_lowest_surface
from firedamp.kinetics.thermochemistry import compute_formation_enthalpy

FORMAT_VERSION = 1
_NO_RATES_REASON = "the trajectory gives counts only; the notes in summary.json say why"


class RunAnalysis:
    """All results from which the tables and the report are written.

    Args:
        histories: The runs to pool.
        reference: The mechanism to compare with.
        summary_entries: Further entries of `summary`.

    Attributes:
        species: Every species by name, the most abundant first.
        reaction_counts: The number of events of each reaction, the most frequent first.
        exchange_count: The number of events that change no species.
        fluxes: The flux of each element.
        rare_species: The names that species.csv omits.
        column_species: The names that it has a column for.
        rates: The thermal rate constants; None if the runs give counts only.
        notes: Warnings for the summary.

    Raises:
        InputError: If `histories` cannot be pooled.
    """

    def __init__(
        self,
        histories: Sequence[History],
        reference: ReferenceMechanism,
        summary_entries: Mapping[str, Any] | None = None,
    ) -> None:
        check_poolable(histories)
        self.histories, self.reference = histories, reference
        self._summary_entries = merge_metadata([history.metadata for history in histories])
        self._summary_entries |= summary_entries or {}
        self.has_time = histories[0].has_time
        self.notes = list(dict.fromkeys(note for history in histories for note in history.notes))
        self.notes += describe_unfinished_runs(histories) if len(histories) > 1 else []
        self.notes += describe_time_distortion(histories)
        self.populations = Populations(histories)
        all_species = {
            name: s for history in histories for name, s in history.species_tracker.species.items()
        }
        self.species = {name: all_species[name] for name in self.populations.names}
        event_counts = Counter(
            event.reaction for h in histories for event in h.species_tracker.events
        )
        ranked = sorted(event_counts, key=lambda reaction: (-event_counts[reaction], reaction))
        self.reaction_counts = Counter({r: event_counts[r] for r in ranked if not r.is_exchange})
        self.exchange_count = event_counts.total() - self.reaction_counts.total()
        self.fluxes = network.compute_element_fluxes(histories)
        self.fuel = network.find_fuel(self.populations, self.species)
        self.comparison = ReferenceComparison(reference, self.species)
        self.rare_species = select_rare_species(self.populations, self.species, len(histories))
        if rare := set(self.rare_species):
            self.notes.append(
                f"{len(rare)} rare species have no column in species.csv. "
                "Their counts are in rare_species.csv."
            )
        self.column_species = [name for name in self.species if name not in rare]
        self.rates = self._measure_rates()
        self.mechanisms = MechanismSet(
            self.rates, self.species, self.populations, reference, self.comparison
        )
        self.mechanism, self.predicted = self.mechanisms.mechanism, self.mechanisms.predicted
        self.notes += self.mechanisms.notes

    @cached_property
    def condition_groups(self) -> list[ReplicaGroup]:
        """The runs, grouped by their conditions; one group for a single run."""
        return group_runs(self.histories, self._run_populations, self.species)

    @property
    def groups(self) -> list[ReplicaGroup]:
        """The same for pooled runs, and empty for a single run."""
        return self.condition_groups if len(self.histories) > 1 else []

    @cached_property
    def conversion(self) -> FuelConversion:
        """The fuel's decay, the yields, the carbon-number classes and the largest cluster."""
        return FuelConversion(self.histories, self.condition_groups, self.species)

    @cached_property
    def pathways(self) -> dict[str, list[network.Pathway]]:
        """The main pathways of each element."""
        return network.find_main_pathways(self.fluxes, self.populations, self.species, self.fuel)

    @cached_property
    def species_rows(self) -> list[Row]:
        """The statistics of each species."""
        populations, rows = self.populations, []
        for name, species in self.species.items():
            consumed = populations.consumed[name]
            count_integral = sum(
                run.integrate_count(name) for run in self._run_populations if name in run.steps
            )
            has_lifetime = self.has_time and consumed > 0
            rows.append(
                {
                    "name": name,
                    "formula": species.formula,
                    "smiles": species.smiles,
                    "initial": populations.initial[name],
                    "final": populations.final[name],
                    "most": int(populations.steps[name][1].max()),
                    "formed": populations.formed[name],
                    "consumed": consumed,
                    "first_seen_ps": populations.get_first_time(name) if self.has_time else None,
                    "lifetime_ps": count_integral / consumed if has_lifetime else None,
                    "thermochemistry": self.mechanisms.sources.get(name),
                }
            )
        return rows

    @cached_property
    def reaction_rows(self) -> list[Row]:
        """The rows of reactions.csv for the observed reactions."""
        return [self._describe_reaction(reaction) for reaction in self.reaction_counts]

    @cached_property
    def well_skipping_rows(self) -> list[Row]:
        """As `reaction_rows`, for the thermal steps that were never seen as one event."""
        steps = self.rates.by_window if self.rates else ()
        return [self._describe_reaction(step) for step in steps if step not in self.reaction_counts]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of summary.json."""
        populations, histories = self.populations, self.histories
        labels = {index: group.label for group in self.groups for index in group.run_indices}
        runs: list[Row] = [
            {"run": index + 1} | describe_run(history, run, self.species, labels.get(index))
            for index, (history, run) in enumerate(
                zip(histories, self._run_populations, strict=True)
            )
        ]
        has_one_delay = self.has_time and len(self.groups) <= 1
        delay = network.compute_ignition_delay(populations, self.fuel) if has_one_delay else None
        delay = delay if is_time_reliable(histories, delay) else None
        return {
            "format_version": FORMAT_VERSION,
            **self._summary_entries,
            "system": ", ".join(dict.fromkeys(run["system"] for run in runs)),
            "atoms": sum(run["atoms"] for run in runs),
            "time_ps": round(float(np.ptp(populations.times)), 9) if self.has_time else None,
            **summarize_boost(histories),
            "initial": dict(populations.initial.most_common()),
            "final": dict(populations.final.most_common()),
            "fuel": self.fuel,
            "ignition_delay_ps": delay,
            "pyrolysis": self.conversion.is_pyrolysis,
            "half_life_ps": delay if self.conversion.is_pyrolysis else None,
            "decay": self.conversion.decay_rows,
            "decay_arrhenius": self.conversion.arrhenius_fit,
            "ignition": [group.summarize_ignition() for group in self.groups if self.has_time],
            "events": self.reaction_counts.total(),
            "exchanges": self.exchange_count,
            "reactions": len(self.reaction_counts),
            "reference": self.reference.name,
            "known_reactions": sum(row["known"] for row in self.reaction_rows),
            "reference_candidates": self.comparison.candidates,
            "conditions": self.rates.compute_conditions() if self.rates else [],
            "notes": self.notes,
            "pathways": {
                element: [pathway._asdict() for pathway in pathways]
                for element, pathways in self.pathways.items()
            },
            "committee": summarize_model_deviation(histories),
            "runs": runs,
            "species": {
                row["name"]: {key: value for key, value in row.items() if key != "name"}
                for row in self.species_rows
            },
        }

    @cached_property
    def _run_populations(self) -> list[Populations]:
        if len(self.histories) == 1:
            return [self.populations]
        return [Populations([history]) for history in self.histories]

    def _describe_reaction(self, reaction: Reaction) -> Row:
        count = self.reaction_counts[reaction]
        reverse_count = self.reaction_counts[reaction.reverse]
        rate = (
            self.rates.summarize_reaction(reaction)
            if self.rates
            else {"k_blank_reason": _NO_RATES_REASON}
        )
        return rate | {
            "equation": str(reaction),
            "count": count,
            "reverse_count": reverse_count,
            "net_count": count - reverse_count,
            "known": self.comparison.has_reaction(reaction),
            "spin_forbidden": is_spin_forbidden(reaction, self.species),
        }

    def _measure_rates(self) -> Rates | None:
        problems = [
            f"{history.name} gives counts only and no rate constants, since {reason}."
            for history in self.histories
            for reason in find_rate_blockers(history)
        ]
        self.notes += problems
        if problems:
            return None
        enthalpies = {name: compute_formation_enthalpy(one) for name, one in self.species.items()}
        is_lowest_surface = all(map(follows_lowest_surface, self.histories))
        rates = ThermalRates(
            self.histories,
            list(self.reaction_counts),
            self.comparison,
            self.species,
            enthalpies,
            partial(compute_surface_fraction, self.species) if is_lowest_surface else None,
        )
        if not rates.has_temperature:
            self.notes.append(
                f"Give `temperature` to compare the rate constants with {self.reference.name}."
            )
        if rates.is_arrhenius:
            self.notes.append(
                "The temperature varies, so rates.csv has the rate constants by temperature "
                "window, and reactions.csv their Arrhenius fits."
            )
        return rates
