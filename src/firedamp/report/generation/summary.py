"""What the report of a build shows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from firedamp.analysis.network import ElementFlux
from firedamp.chemistry.species import Species

FLUX_ATOM_COUNT = 1000  # fluxes are per this many atoms of the element in the fuel


class DelaySweep(NamedTuple):
    """Ignition delays of the fuel in air, on a grid.

    Attributes:
        temperatures: [temperature] in K.
        pressures: [pressure] in bar.
        delays: [temperature, pressure] in s, by the label of the mechanism; NaN without ignition.
    """

    temperatures: list[float]
    pressures: list[float]
    delays: dict[str, np.ndarray]


class ReactorAnalysis(NamedTuple):
    """One reactor of the fuel in air.

    Attributes:
        temperature: In K.
        pressure: In bar.
        sensitivities: ∂ln τ/∂ln k, by equation.
        flux: That of the fuel's main element until ignition, per `FLUX_ATOM_COUNT` atoms.
        source: The name of the species that brings most of that element.
    """

    temperature: float
    pressure: float
    sensitivities: dict[str, float]
    flux: ElementFlux
    source: str


@dataclass(frozen=True)
class BuildSummary:
    """The content of the report.

    Attributes:
        settings: The `BuildSettings`.
        record: The `BuildRecord`.
        outcome: A sentence that says why the build ended.
        notes: Warnings.
        sizes: The number of species and of reactions, of the full and the reduced mechanism.
        reduction_error: The reduced mechanism's largest relative error in a delay.
        temperature_sweep: Many temperatures at a few pressures.
        pressure_sweep: Many pressures at a few temperatures.
        reactors: At both ends of the temperature range.
        element: The name of the element whose flux they show.
        species: The species of the mechanism, by its names.
        reaction_rows: Those of reactions.csv.
        measurement_rows: Those of measurements.csv.
        median_factors: The median factor from the measurements, by the label of the mechanism.
        reference_name: The label of the reference.
    """

    settings: Any
    record: Any
    outcome: str
    notes: list[str]
    sizes: tuple[tuple[int, int], tuple[int, int]]
    reduction_error: float
    temperature_sweep: DelaySweep
    pressure_sweep: DelaySweep
    reactors: list[ReactorAnalysis]
    element: str
    species: dict[str, Species]
    reaction_rows: list[dict[str, Any]]
    measurement_rows: list[dict[str, Any]]
    median_factors: dict[str, float]
    reference_name: str
