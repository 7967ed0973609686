"""The rows of a build's tables of reactions and of ignition delays."""

from collections.abc import Sequence

import numpy as np

from firedamp.analysis.rates import Row
from firedamp.mechanism_generation.core_simulation import CoreSimulation
from firedamp.mechanism_generation.evaluation import convert_delay
from firedamp.mechanism_generation.network import ReactionNetwork
from firedamp.report.generation.summary import DelaySweep

REACTION_COLUMNS = (
    *("equation", "sensitivity", "source", "method", "level", "uncertainty_factor", "family"),
    "note",
)
DELAY_COLUMNS = "mechanism", "temperature_K", "pressure_bar", "phi", "ignition_delay_us"


def list_reaction_rows(network: ReactionNetwork, simulation: CoreSimulation) -> list[Row]:
    """Return a row for each reaction of the phase, the most sensitive first, then omitted steps."""
    core, gas = simulation.core, simulation.core.assembled.gas
    largest = abs(simulation.sensitivities).argmax(axis=0)
    rows: list[Row] = [
        {
            "equation": reaction.equation,
            "sensitivity": round(float(simulation.sensitivities[largest[index], index]), 4),
            "source": "base",
            "note": " ".join(str(reaction.input_data.get("note", "")).split()),
        }
        for index, reaction in enumerate(gas.reactions())
    ]
    for candidate in network.list_estimated_steps():
        index = core.reaction_indices[candidate.step.key]
        rows[index] |= {"source": "estimate", "family": str(candidate.family)}
    omitted = []
    for entry in core.assembled.entries:
        step, rate = entry.refined.step, entry.refined.rate
        row: Row = {"source": entry.source, "family": str(network.steps[step.key].family)}
        if rate:
            row |= {"method": rate.method, "level": entry.refined.level}
            row["uncertainty_factor"] = round(rate.uncertainty_factor, 1)
        for index in entry.reaction_indices:
            rows[index] |= row
        if not entry.reaction_indices:
            omitted.append(row | {"equation": str(step.reaction), "note": entry.note})
    return sorted(rows, key=lambda row: -abs(row["sensitivity"])) + omitted


def list_delay_rows(sweeps: Sequence[DelaySweep], phi: float) -> list[Row]:
    """Return the rows of ignition_delays.csv, for `sweeps` at the equivalence ratio `phi`."""
    delays = {
        (label, sweep.temperatures[row], sweep.pressures[column]): grid[row, column]
        for sweep in sweeps
        for label, grid in sweep.delays.items()
        for row, column in np.ndindex(grid.shape)
    }
    return [
        dict(zip(DELAY_COLUMNS, (*key, round(phi, 4), convert_delay(float(delay))), strict=True))
        for key, delay in sorted(delays.items())
    ]
