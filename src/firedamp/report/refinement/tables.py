"""The rows of a refinement's CSV files."""

from collections.abc import Iterator

import numpy as np
from ase import units

from firedamp.analysis.rates import Row, get_rate_units
from firedamp.kinetics.master_equation.fits import FIT_PRESSURES, FIT_TEMPERATURES
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.refinement.assembly import AssembledMechanism, StepEntry
from firedamp.kinetics.refinement.ignition_effects import RANKING_STATES
from firedamp.kinetics.refinement.pipeline import Refinement
from firedamp.kinetics.refinement.rate_curves import compute_rate_curves

KCAL_PER_MOL = units.kcal / units.mol  # in eV
RATIO_COLUMNS = tuple(f"delay_ratio_{kelvin:g}K_{bar:g}bar" for kelvin, bar in RANKING_STATES)
REFINEMENT_COLUMNS = {
    "rates": (
        *("equation", "temperature_K", "pressure_bar", "k", "k_units", "method"),
        *("uncertainty_factor", "k_reference"),
    ),
    "reactions": ("equation", "count", "source", "method", "uncertainty_factor", "note"),
    "additions": ("rank", "equation", "count", "source", "delay_ratio", *RATIO_COLUMNS),
}


def build_table_rows(refinement: Refinement) -> dict[str, list[Row]]:
    """Return the rows of each table of `REFINEMENT_COLUMNS`; "additions" only for an extension."""
    tables = {
        "rates": list(iterate_rate_rows(refinement.mechanism, refinement.reference)),
        "reactions": list(_iterate_reaction_rows(refinement)),
    }
    if refinement.ranking:
        tables["additions"] = [
            describe_entry(effect.entry, refinement.reference)
            | {
                "rank": None if np.isnan(effect.largest_ratio) else rank,
                "delay_ratio": _round_value(effect.largest_ratio),
            }
            | dict(zip(RATIO_COLUMNS, map(_round_value, effect.delay_ratios), strict=True))
            for rank, effect in enumerate(refinement.ranking.effects, start=1)
        ]
    return tables


def describe_entry(entry: StepEntry, reference: ReferenceMechanism) -> Row:
    """Return the row of reactions.csv for `entry`."""
    step, rate = entry.refined.step, entry.rate
    copied_method = f"reference ({reference.name})" if entry.reaction_indices else None
    return {
        "equation": str(step.reaction),
        "count": step.event_count,
        "source": entry.source,
        "method": rate.method if rate else copied_method,
        "uncertainty_factor": _round_value(rate.uncertainty_factor, 2) if rate else None,
        "note": f"{entry.note} The step was {step.origin}." if step.origin else entry.note,
    }


def _iterate_reaction_rows(refinement: Refinement) -> Iterator[Row]:
    for entry in refinement.mechanism.entries:
        yield describe_entry(entry, refinement.reference)
    for step in refinement.known_steps:
        yield {"equation": str(step.reaction), "count": step.event_count, "source": "base"}
    for reaction, count, cause in refinement.omitted:
        yield {"equation": str(reaction), "count": count, "source": "omitted", "note": cause}


def iterate_rate_rows(
    mechanism: AssembledMechanism, reference: ReferenceMechanism
) -> Iterator[Row]:
    """Yield the rows of rates.csv: both directions of each step, as `mechanism` has them in N2."""
    curves = compute_rate_curves(mechanism, reference, FIT_TEMPERATURES, FIT_PRESSURES)
    for entry in (entry for entry in mechanism.entries if entry.reaction_indices):
        description, forward = describe_entry(entry, reference), entry.refined.step.reaction
        for reaction in forward, forward.reverse:
            k, k_reference = curves[reaction]
            for index in np.ndindex(k.shape):
                yield {
                    "equation": str(reaction),
                    "temperature_K": FIT_TEMPERATURES[index[0]],
                    "pressure_bar": FIT_PRESSURES[index[1]],
                    "k": _round_value(k.item(index)),
                    "k_units": get_rate_units(len(reaction.reactants)),
                    "method": description["method"],
                    "uncertainty_factor": description["uncertainty_factor"],
                    "k_reference": None
                    if k_reference is None
                    else _round_value(k_reference.item(index)),
                }


def _round_value(value: float, digit_count: int = 5) -> float | None:
    """Round to `digit_count` significant digits. NaN becomes None, which is an empty cell."""
    return float(f"{value:.{digit_count}g}") if np.isfinite(value) else None
