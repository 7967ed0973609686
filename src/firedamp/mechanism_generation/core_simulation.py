"""The reactors of one state of the mechanism, and what follows from them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from firedamp.chemistry.species import Species
from firedamp.kinetics.reactors.ignition import (
    IgnitionCondition,
    IgnitionHistory,
    simulate_ignition,
)
from firedamp.kinetics.reactors.sensitivity import compute_sensitivities
from firedamp.mechanism_generation.network import CoreMechanism
from firedamp.mechanism_generation.screening import FluxScreen
from firedamp.mechanism_generation.settings import OperatingPoint
from firedamp.utils.errors import CalculationError


class CoreSimulation:
    """The reactors of one state of the core, at the operating `points`.

    Attributes:
        core: The mechanism.
        histories: One for each point at which the integrator succeeded.
        delays: [point], in s; NaN without ignition.
    """

    def __init__(
        self, core: CoreMechanism, points: Sequence[OperatingPoint], fuels: Sequence[Species]
    ) -> None:
        self.core, self._fuels = core, fuels
        self.histories: list[IgnitionHistory] = []
        self.delays = np.full(len(points), np.nan)
        for index, (temperature, pressure, composition) in enumerate(points):
            amounts = {core.assembled.names[species]: n for species, n in composition.items()}
            try:
                condition = IgnitionCondition(temperature, pressure, amounts)
                self.histories.append(simulate_ignition(core.assembled.gas, condition))
                self.delays[index] = self.histories[-1].delay
            except CalculationError:
                if index == len(points) - 1 and not self.histories:
                    raise

    @cached_property
    def screen(self) -> FluxScreen:
        """The states in which to evaluate candidates."""
        names = [self.core.assembled.names[fuel] for fuel in self._fuels]
        return FluxScreen(self.core.assembled.gas, self.histories, names)

    @cached_property
    def importance(self) -> np.ndarray:
        """That of each reaction of the core, as `FluxScreen` defines it."""
        return self.screen.compute_importance(self.core.assembled.gas)

    @cached_property
    def sensitivities(self) -> np.ndarray:
        """∂ln τ/∂ln k [history, reaction]; zero without ignition."""
        gas = self.core.assembled.gas
        return np.nan_to_num([compute_sensitivities(gas, history) for history in self.histories])

    def get_abundances(self) -> dict[Species, float]:
        """Return the largest mole fraction of each species that has one."""
        assembled = self.core.assembled
        peaks = np.max([history.mole_fractions.max(axis=0) for history in self.histories], axis=0)
        fractions = {s: peaks[assembled.gas.species_index(n)] for s, n in assembled.names.items()}
        return {species: float(fraction) for species, fraction in fractions.items() if fraction > 0}
