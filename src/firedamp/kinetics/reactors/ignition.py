"""Ignition of a homogeneous, adiabatic gas, and the usual definitions of its delay."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cantera as ct
import numpy as np

from firedamp.kinetics.reference_files import format_cantera_error
from firedamp.utils.errors import CalculationError, InputError

PASCALS_PER_BAR = 1e5
MAX_TIME_S = 1e4  # a mixture that has not ignited by then has no delay
_MAX_STEP_COUNT = 20_000
_MAX_DENSE_SPECIES_COUNT = 300  # a dense Jacobian's cost grows with the cube of this number
_MIN_TEMPERATURE_RISE = 0.1  # K, at equilibrium
_MIN_PEAK_PROMINENCE = 0.05  # of a signal's range; a smaller overshoot is a plateau
# Relative and absolute. The first radicals have mass fractions far below Cantera's default.
_TOLERANCES = 1e-5, 1e-18

type ReactorType = Literal["constant-volume", "constant-pressure"]
type IgnitionFeature = Literal["d/dt max", "d/dt max extrapolated", "max", "1/2 max", "min"]


class IgnitionDefinition(NamedTuple):
    """The feature of a signal that marks ignition, in ChemKED's terms.

    Attributes:
        target: "temperature", "pressure", or a species, whose mole fraction is the signal.
        feature: Its steepest rise; the intercept of the tangent there with the initial value; its
            maximum; the first time that it reaches half of its rise; or its minimum.
    """

    target: str = "temperature"
    feature: IgnitionFeature = "d/dt max"


STEEPEST_TEMPERATURE_RISE = IgnitionDefinition()


@dataclass(frozen=True)
class IgnitionCondition:
    """The initial state of a reactor.

    Attributes:
        temperature: In K.
        pressure: In bar.
        composition: Mole fractions, or proportions, by the mechanism's species names.
        reactor: The quantity that is constant.
        definition: What marks ignition.
    """

    temperature: float
    pressure: float
    composition: Mapping[str, float]
    reactor: ReactorType = "constant-volume"
    definition: IgnitionDefinition = STEEPEST_TEMPERATURE_RISE


@dataclass(frozen=True)
class IgnitionHistory:
    """The states of a reactor at the integrator's steps, from time zero.

    Attributes:
        condition: The initial state.
        times: [step], in s.
        temperatures: [step], in K.
        densities: [step], in kg/m³.
        amounts: [step, species], in kmol/kg.
        delay: The ignition delay in s, or NaN without ignition.
    """

    condition: IgnitionCondition
    times: np.ndarray
    temperatures: np.ndarray
    densities: np.ndarray
    amounts: np.ndarray
    delay: float

    @property
    def mole_fractions(self) -> np.ndarray:
        """[step, species]."""
        return self.amounts / self.amounts.sum(axis=1, keepdims=True)

    def iterate_states(self, gas: ct.Solution, step_indices: Iterable[int]) -> Iterator[int]:
        """Set `gas` to the state of each of `step_indices` in turn, and yield that index."""
        weights = gas.molecular_weights
        for index in step_indices:
            gas.TDY = self.temperatures[index], self.densities[index], self.amounts[index] * weights
            yield index


def simulate_ignition(
    gas: ct.Solution, condition: IgnitionCondition, max_time: float = MAX_TIME_S
) -> IgnitionHistory:
    """Integrate a reactor through ignition, or to `max_time` (s). Changes the state of `gas`.

    A mixture has ignited when it has covered half of its temperature rise to equilibrium. The
    history ends at twice that time.

    Raises:
        InputError: `gas` lacks a species of `condition`.
        CalculationError: The integrator failed before ignition.
    """
    is_isochoric = condition.reactor == "constant-volume"
    _set_initial_state(gas, condition)
    initial_state = gas.state
    rows = [np.append(0.0, initial_state)]
    half_time = math.inf
    try:
        with warnings.catch_warnings(action="ignore"):  # of a flame just above a polynomial's range
            gas.equilibrate("UV" if is_isochoric else "HP")
        rise = gas.T - condition.temperature
        threshold = condition.temperature + max(rise, _MIN_TEMPERATURE_RISE) / 2
        gas.state = initial_state
        reactor, network = _create_network(gas, is_isochoric=is_isochoric)
        time = 0.0
        while time < min(2 * half_time, max_time) and len(rows) < _MAX_STEP_COUNT:
            time = network.step()
            rows.append(np.append(time, reactor.phase.state))
            if half_time == math.inf and rows[-1][1] > threshold:
                half_time = time
    except ct.CanteraError as error:
        if half_time == math.inf:
            raise CalculationError(
                f"The reactor at {condition.temperature:g} K and {condition.pressure:g} bar "
                f"failed: {format_cantera_error(error)}"
            ) from None
    table = np.array(rows)
    times, temperatures, densities = table[:, :3].T
    amounts = table[:, 3:] / gas.molecular_weights
    delay = math.nan
    if half_time <= max_time:
        target, feature = condition.definition
        if target == "temperature" or (target == "pressure" and not is_isochoric):
            signal = temperatures
        elif target == "pressure":
            signal = temperatures * amounts.sum(axis=1)
        else:
            signal = amounts[:, gas.species_index(target)] / amounts.sum(axis=1)
        delay = locate_feature(times, signal, feature)
    return IgnitionHistory(condition, times, temperatures, densities, amounts, delay)


def compute_ignition_delays(
    gas: ct.Solution, conditions: Iterable[IgnitionCondition]
) -> np.ndarray:
    """Return the delay [condition] in s; NaN without ignition or where the integrator fails."""

    def compute_delay(condition: IgnitionCondition) -> float:
        try:
            return simulate_ignition(gas, condition).delay
        except CalculationError:
            return math.nan

    return np.array([compute_delay(condition) for condition in conditions])


def locate_feature(times: np.ndarray, signal: np.ndarray, feature: IgnitionFeature) -> float:
    """Return the time of `feature` in `signal` [step], interpolated between `times` [step].

    A signal without a peak, such as the pressure of an ideal reactor, has its steepest change in
    place of its "max" or "min".
    """
    if feature in ("max", "min"):
        signal = signal if feature == "max" else -signal
        if signal.max() - signal[-1] > _MIN_PEAK_PROMINENCE * np.ptp(signal):
            return _locate_maximum(times, signal)
        feature = "d/dt max"
    if feature == "1/2 max":
        level = (signal[0] + signal.max()) / 2
        index = max(int(np.argmax(signal >= level)), 1)
        return float(np.interp(level, signal[index - 1 : index + 1], times[index - 1 : index + 1]))
    slopes = np.diff(signal) / np.diff(times)
    time = _locate_maximum((times[1:] + times[:-1]) / 2, slopes)
    if feature == "d/dt max":
        return time
    return float(time - (np.interp(time, times, signal) - signal[0]) / slopes.max())


def _locate_maximum(times: np.ndarray, values: np.ndarray) -> float:
    """Return the vertex of the parabola through the largest value and its two neighbours."""
    index = int(np.argmax(values))
    if index in (0, len(values) - 1):
        return float(times[index])
    window = slice(index - 1, index + 2)
    left_slope, right_slope = np.diff(values[window]) / np.diff(times[window])
    left_time, right_time = (times[window][1:] + times[window][:-1]) / 2
    return float(left_time + (right_time - left_time) * left_slope / (left_slope - right_slope))


def _create_network(gas: ct.Solution, *, is_isochoric: bool) -> tuple[ct.Reactor, ct.ReactorNet]:
    """Return a reactor in the state of `gas`, and its integrator."""
    is_sparse = gas.n_species > _MAX_DENSE_SPECIES_COUNT
    reactor: ct.Reactor
    if is_sparse:  # Cantera preconditions only the reactors whose state is in moles
        mole_class = ct.IdealGasMoleReactor if is_isochoric else ct.IdealGasConstPressureMoleReactor
        reactor = mole_class(gas, clone=False, volume=1 / gas.density)
    else:
        mass_class = ct.IdealGasReactor if is_isochoric else ct.IdealGasConstPressureReactor
        reactor = mass_class(gas, clone=False)
    network = ct.ReactorNet([reactor])
    network.rtol, network.atol = _TOLERANCES
    if is_sparse:
        network.derivative_settings = {"skip-third-bodies": True, "skip-falloff": True}
        network.preconditioner = ct.AdaptivePreconditioner()
    return reactor, network


def _set_initial_state(gas: ct.Solution, condition: IgnitionCondition) -> None:
    required = {*condition.composition, condition.definition.target} - {"temperature", "pressure"}
    if missing := sorted(required - set(gas.species_names)):
        raise InputError(f"The mechanism lacks {', '.join(missing)}, which the reactor needs.")
    pressure = condition.pressure * PASCALS_PER_BAR
    gas.TPX = condition.temperature, pressure, dict(condition.composition)
