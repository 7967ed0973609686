"""Reading measured ignition delays, and simulating them with any mechanism."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import cantera as ct
import numpy as np

from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.measurements.chemked import read_chemked
from firedamp.kinetics.measurements.points import Measurement
from firedamp.kinetics.measurements.tables import MixtureFactory, read_table
from firedamp.kinetics.reactors.ignition import (
    STEEPEST_TEMPERATURE_RISE,
    IgnitionCondition,
    IgnitionDefinition,
    compute_ignition_delays,
)
from firedamp.kinetics.species_matching import SpeciesIndex, get_ground_state
from firedamp.utils.errors import InputError


def read_measurements(path: Path, create_mixture: MixtureFactory) -> list[Measurement]:
    """Return the delays in a ChemKED (.yaml or .yml) or CSV file, or raise `InputError`.

    `create_mixture` returns the composition for a row that gives only an equivalence ratio.
    """
    if not path.is_file():
        raise InputError(f"There is no file of `measurements` at {path}.")
    is_chemked = path.suffix.lower() in (".yaml", ".yml")
    measurements = read_chemked(path) if is_chemked else read_table(path, create_mixture)
    if not measurements:
        raise InputError(f"{path} has no ignition delays.")
    return measurements


class IgnitionPredictor:
    """Simulates mixtures of `Species` in `gas`, whatever it calls them.

    Args:
        gas: Any mechanism.
        species_index: Its species by structure; by default, as `gas` alone shows them.
        deadline: By `time.monotonic`. Every later delay is NaN.

    Attributes:
        is_timed_out: Whether a delay was requested after `deadline`.
    """

    def __init__(
        self,
        gas: ct.Solution,
        species_index: SpeciesIndex | None = None,
        deadline: float = math.inf,
    ) -> None:
        self._gas, self._deadline, self.is_timed_out = gas, deadline, False
        self._species_index = species_index or SpeciesIndex(gas.species())

    def find_name(self, species: Species) -> str | None:
        """Return the mechanism's name for the ground state of `species`, or None."""
        states = self._species_index.find_states(species)
        return get_ground_state(states).name if states else None

    def predict_delay(
        self,
        temperature: float,
        pressure: float,
        composition: Mapping[Species, float],
        definition: IgnitionDefinition = STEEPEST_TEMPERATURE_RISE,
    ) -> float:
        """Return the constant-volume delay in s at `temperature` (K) and `pressure` (bar).

        It is NaN without ignition, or if the mechanism lacks a species of `composition`.
        """
        amounts = {self.find_name(species) or "": n for species, n in composition.items()}
        if "" in amounts:
            return np.nan
        if time.monotonic() > self._deadline:
            self.is_timed_out = True
            return np.nan
        definition = self.resolve_definition(definition)
        condition = IgnitionCondition(temperature, pressure, amounts, definition=definition)
        return float(compute_ignition_delays(self._gas, [condition])[0])

    def predict_measurements(self, measurements: Iterable[Measurement]) -> np.ndarray:
        """Return the delay [measurement] in s; NaN for one that cannot be simulated."""
        return np.array(
            [
                np.nan
                if point.limitation
                else self.predict_delay(
                    point.temperature, point.pressure, point.composition, point.definition
                )
                for point in measurements
            ]
        )

    def resolve_definition(self, definition: IgnitionDefinition) -> IgnitionDefinition:
        """Return `definition` in the mechanism's names.

        The ground state stands for an emitter such as OH*, and the steepest temperature rise for
        a target that the mechanism lacks.
        """
        if definition.target in ("temperature", "pressure", *self._gas.species_names):
            return definition
        species = get_species_by_name().get(definition.target.removesuffix("*"))
        name = species and self.find_name(species)
        return definition._replace(target=name) if name else STEEPEST_TEMPERATURE_RISE


def compute_median_factor(
    predicted: Sequence[float] | np.ndarray, measured: Sequence[float]
) -> float:
    """Return the median of max(ratio, 1 / ratio). A NaN prediction counts as infinitely wrong."""
    errors = abs(np.log(np.divide(predicted, measured)))
    return float(np.exp(np.median(np.where(np.isnan(errors), np.inf, errors))))
