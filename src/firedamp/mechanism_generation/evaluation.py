"""Simulations of a finished mechanism: its curves, fluxes, sensitivities and measurements."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import cantera as ct
import numpy as np

from firedamp.analysis.rates import Row
from firedamp.chemistry.species import Species
from firedamp.kinetics.measurements.comparison import IgnitionPredictor
from firedamp.kinetics.measurements.points import Measurement
from firedamp.kinetics.reactors.fluxes import compute_element_flux, compute_reaction_extents
from firedamp.kinetics.reactors.ignition import IgnitionHistory
from firedamp.kinetics.reactors.sensitivity import compute_sensitivities
from firedamp.report.generation.summary import FLUX_ATOM_COUNT, DelaySweep, ReactorAnalysis

MEASUREMENT_COLUMNS = (
    *("source", "composition", "temperature_K", "pressure_bar", "definition"),
    *("measured_us", "predicted_us", "reference_us", "note"),
)
_MICROSECONDS = 1e6  # in one second
_FLUX_END_FACTOR = 1.1  # times the delay, which includes the heat release


def sweep_delays(
    predictors: Mapping[str, IgnitionPredictor],
    mixture: Mapping[Species, float],
    temperatures: list[float],
    pressures: list[float],
) -> DelaySweep:
    """Return the delays of `mixture` with those `predictors` in which it ignites at all."""
    delays = {}
    for label, predictor in predictors.items():
        values = [
            predictor.predict_delay(*state, mixture) for state in product(temperatures, pressures)
        ]
        if np.isfinite(values).any():
            delays[label] = np.reshape(values, (len(temperatures), len(pressures)))
    return DelaySweep(temperatures, pressures, delays)


def analyze_reactor(
    gas: ct.Solution, history: IgnitionHistory, element: str, fuel_names: Sequence[str]
) -> ReactorAnalysis:
    """Return the sensitivities of `history`, which ignited, and the flux of `element` in it."""
    sensitivities: dict[str, float] = defaultdict(float)  # a base may have duplicates
    for equation, value in zip(
        gas.reaction_equations(), compute_sensitivities(gas, history), strict=True
    ):
        sensitivities[equation] += float(value)
    initial = history.mole_fractions[0]
    atoms = {n: initial[gas.species_index(n)] * gas.n_atoms(n, element) for n in fuel_names}
    extents = compute_reaction_extents(gas, history, _FLUX_END_FACTOR * history.delay)
    flux = compute_element_flux(gas, extents * FLUX_ATOM_COUNT / sum(atoms.values()), element)
    condition, source = history.condition, max(atoms, key=atoms.__getitem__)
    return ReactorAnalysis(
        condition.temperature, condition.pressure, dict(sensitivities), flux, source
    )


def compare_measurements(
    measurements: Sequence[Measurement], mechanism: IgnitionPredictor, reference: IgnitionPredictor
) -> list[Row]:
    """Return the rows of measurements.csv. A point that cannot be simulated has a note instead."""
    rows = []
    predictions = (
        predictor.predict_measurements(measurements) for predictor in (mechanism, reference)
    )
    for point, predicted, expected in zip(measurements, *predictions, strict=True):
        missing = [s.name for s in point.composition if mechanism.find_name(s) is None]
        limitation = point.limitation or (f"the mechanism lacks {missing[0]}" if missing else "")
        rows.append(
            {
                "source": point.source,
                "composition": " ".join(f"{s.name}:{n:.4g}" for s, n in point.composition.items()),
                "temperature_K": round(point.temperature, 2),
                "pressure_bar": round(point.pressure, 4),
                "definition": " ".join(mechanism.resolve_definition(point.definition)),
                "measured_us": convert_delay(point.delay),
                "predicted_us": convert_delay(predicted),
                "reference_us": convert_delay(expected),
                "note": f"Not simulated, since {limitation}." if limitation else "",
            }
        )
    return rows


def convert_delay(seconds: float) -> float | None:
    """Return the delay in µs to five digits, or None, which is an empty cell, for NaN."""
    return float(f"{seconds * _MICROSECONDS:.5g}") if np.isfinite(seconds) else None
