"""`firedamp.Simulation`: an MD run in memory, advanced from Python."""

import warnings
from collections import Counter
from typing import TYPE_CHECKING, NoReturn

import numpy as np
from ase import Atoms
from ase.calculators.calculator import BaseCalculator
from ase.calculators.singlepoint import SinglePointCalculator

from firedamp.analysis.events import SpeciesTracker
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.isotopes import get_isotopes
from firedamp.md.config import MDConfig
from firedamp.md.defaults import (
    DEFAULT_COUPLING,
    DEFAULT_SEED,
    DEFAULT_TEMPERATURE,
    DEFAULT_THERMOSTAT,
    DEFAULT_TIMESTEP,
)
from firedamp.md.force_interval import apply_force_interval
from firedamp.md.force_providers import CalculatorForceProvider, ForceProvider
from firedamp.md.initialization import start_from_structure
from firedamp.md.integrator import draw_thermal_velocities, remove_net_momentum
from firedamp.md.state import Thermo
from firedamp.md.thermostats import ThermostatName
from firedamp.potential.model import Model, ModelSource, load_model
from firedamp.simulation.initial_structure import load_initial_structure
from firedamp.simulation.limits import DeviationMonitor, DriftMonitor
from firedamp.simulation.model_checks import (
    DEVIATION_CHECK_INTERVAL,
    ModelChecks,
    check_model_deviation,
    get_sel_overflow_notes,
)
from firedamp.utils.errors import InputError, UnphysicalError
from firedamp.utils.signals import defer_stop_signals
from firedamp.utils.units import PS, parse_pressure, parse_time

if TYPE_CHECKING:
    import pandas as pd

_EVENT_COLUMNS = "time_ps", "equation", "atoms", "broken", "formed", "step"


class Simulation:
    """Reactive MD on the CPU that writes no files, for notebooks and scripts.

    With a model, it follows the trajectory of `burn(start=atoms)` with the same options, and it
    stops at the same limits. Ctrl-C takes effect between steps, and the run can be continued.

    Example::

        simulation = firedamp.Simulation(atoms, temperature=3500)
        simulation.run_for("1ps")
        print(simulation.thermo.temperature_K, simulation.species)

    Args:
        atoms: The initial structure, which is not changed.
        model: A model's name or file, or a loaded model. By default the bundled one, unless
            there is a calculator.
        calculator: Any ASE calculator, in place of `model`. By default `atoms.calc`, unless
            `model` is given or that holds only stored results.
        temperature: The thermostat's target and the initial temperature, in K.
        timestep: The duration of one step, with its unit.
        force_interval: The steps between evaluations of the full model, with a small one in
            between; 1 for every step. By default up to 3, by the temperature.
        thermostat: The name of the thermostat, or "none".
        coupling: The thermostat's relaxation time, with its unit.
        ramp_to: Heat or cool linearly to this many K over `ramp_time`.
        ramp_time: The duration of the ramp, with its unit.
        pressure: The barostat's target, with its unit.
        barostat: Hold `pressure`, and let the volume change.
        hyperdynamics: Accelerate rare reactions with a bias. Times are then physical ones.
        cell: The edge in Å of a periodic cube, if `atoms` has no cell.
        keep_velocities: Use the velocities of `atoms` instead of thermal ones.
        allow_extrapolation: Do not stop when the model deviation is high.
        seed: Seeds the velocities and the thermostat.
        threads: The maximum number of CPU threads for a model. By default, all.
    """

    def __init__(
        self,
        atoms: Atoms,
        *,
        model: ModelSource = None,
        calculator: BaseCalculator | None = None,
        temperature: float = DEFAULT_TEMPERATURE,
        timestep: str = DEFAULT_TIMESTEP,
        force_interval: int | None = None,
        thermostat: ThermostatName = DEFAULT_THERMOSTAT,
        coupling: str = DEFAULT_COUPLING,
        ramp_to: float | None = None,
        ramp_time: str | None = None,
        pressure: str | None = None,
        barostat: bool = False,
        hyperdynamics: bool = False,
        cell: float | None = None,
        keep_velocities: bool = False,
        allow_extrapolation: bool = False,
        seed: int = DEFAULT_SEED,
        threads: int | None = None,
    ) -> None:
        if not isinstance(atoms, Atoms):
            raise InputError(f"`atoms` cannot be {atoms!r}: it must be an `ase.Atoms`.")
        if barostat != (pressure is not None):
            raise InputError(
                f"`barostat` and `pressure` need each other, but are {barostat!r} and {pressure!r}."
            )
        config = MDConfig.from_options(
            temperature=temperature,
            ramp_to=ramp_to,
            ramp_time_fs=None if ramp_time is None else parse_time(ramp_time, "ramp_time"),
            timestep_fs=parse_time(timestep, "timestep"),
            thermostat=thermostat,
            coupling_fs=parse_time(coupling, "coupling"),
            seed=seed,
            pressure_bar=None if pressure is None else parse_pressure(pressure, "pressure"),
            hyperdynamics=hyperdynamics,
        )
        if (ramp_to is None) != (ramp_time is None) or (ramp_to and thermostat == "none"):
            raise InputError(
                "A ramp needs `ramp_to`, `ramp_time` and a `thermostat`, but they are "
                f"{ramp_to!r}, {ramp_time!r} and {thermostat!r}."
            )
        structure = load_initial_structure(atoms, cell=cell, keep_velocities=keep_velocities)
        if keep_velocities:
            remove_net_momentum(structure)
        else:
            draw_thermal_velocities(structure, config.temperature, np.random.default_rng(seed))
        potential = _select_potential(atoms, structure, model, calculator)
        model = potential if isinstance(potential, Model) else None
        self._config = config = apply_force_interval(config, model, force_interval)
        self._engine, self._initial_bonds = start_from_structure(
            potential, structure, config, threads
        )
        self._bond_changes: list[np.ndarray] = []
        self._clock = [(0, 0.0)]  # steps and their physical times in fs
        self._species_tracker: SpeciesTracker | None = None
        self._failure: str | None = None
        self._drift_monitor = DriftMonitor(config, structure.numbers)
        self._deviation_monitor = DeviationMonitor(len(structure), config.timestep_fs)
        self._model_checks = ModelChecks(model) if model else None
        self._limits_deviation = self._has_warned_of_sel = False
        if self._model_checks and self._model_checks.has_committee and not allow_extrapolation:
            self._limits_deviation, species = True, self._get_species_tracker().species
            counts = {species[name]: count for name, count in self.species.items()}
            if failure := self._model_checks.check_reactants(counts):
                self._raise_failure(failure)
        self._check_limits()

    def __repr__(self) -> str:
        return f"<Simulation of {len(self._engine.positions)} atoms at {self.time_ps:g} ps>"

    def run_steps(self, steps: int = 1) -> None:
        """Advance by `steps` time steps.

        Raises:
            UnphysicalError: If the run becomes unstable, drifts in energy or leaves the model's
                range. Its state can still be read, but it cannot be continued.
        """
        if not isinstance(steps, int | np.integer) or steps < 0:
            raise InputError(
                f"`steps` cannot be {steps!r}: it must be an integer of at least 0. "
                "For a time, call `run_for`."
            )
        self._run_until(self.step + int(steps), np.inf)

    def run_for(self, time: str) -> None:
        """As `run_steps`, for the number of steps that is closest to `time`, such as "2ps".

        Under hyperdynamics, it runs until that much physical time has passed.
        """
        time_fs = parse_time(time, "time")
        stop_step = self.step + self._config.count_steps(time_fs)
        is_biased = self._config.hyperdynamics
        self._run_until(stop_step, self._engine.time_fs + time_fs if is_biased else np.inf)

    def set_cell(self, cell: np.ndarray) -> None:
        """Deform the cell to the vectors `cell` [3, 3] in Å, and scale the positions with it."""
        self._engine.set_cell(cell)

    @property
    def step(self) -> int:
        """The number of completed steps."""
        return self._engine.step

    @property
    def time_ps(self) -> float:
        """The physical time."""
        return self._engine.time_fs / PS

    @property
    def md_time_ps(self) -> float:
        """The time of the steps, which is less than `time_ps` only under hyperdynamics."""
        return self.step * self._config.timestep_fs / PS

    @property
    def thermo(self) -> Thermo:
        """The current temperature, energies and pressure, named as the columns of thermo.csv."""
        return self._engine.get_thermo()

    @property
    def atoms(self) -> Atoms:
        """A copy of the current structure with its velocities. Positions are not wrapped."""
        return self._engine.get_atoms()

    @property
    def species(self) -> Counter[str]:
        """The number of molecules of each species.

        A bond change counts once it has lasted for the minimum bond lifetime.
        """
        return +self._get_species_tracker().counts

    @property
    def events(self) -> "pd.DataFrame":
        """The reactions so far, with the rows of events.csv.

        The columns are `time_ps`, `step`, `equation`, `atoms` (indices from 0), and `broken` and
        `formed` (pairs of indices). Further steps may still extend or undo the latest events.
        """
        import pandas as pd

        events = [e for e in self._get_species_tracker().events if not e.reaction.is_exchange]
        steps = np.array([event.time_index for event in events])
        times_fs = steps * self._config.timestep_fs
        if self._config.hyperdynamics:
            times_fs = np.interp(steps, *np.transpose(self._clock))
        rows = [
            (
                time_fs / PS,
                str(event.reaction),
                event.atoms,
                event.broken,
                event.formed,
                event.time_index,
            )
            for event, time_fs in zip(events, times_fs.tolist(), strict=True)
        ]
        return pd.DataFrame(rows, columns=_EVENT_COLUMNS)

    def _run_until(self, stop_step: int, stop_time_fs: float) -> None:
        if self._failure:
            self._raise_failure(self._failure)
        engine = self._engine
        engine.stop_time_fs = stop_time_fs
        with defer_stop_signals(lambda: None) as stop_requested:
            while (
                self.step < stop_step
                and engine.time_fs < stop_time_fs
                and not stop_requested.is_set()
            ):
                steps_to_check = DEVIATION_CHECK_INTERVAL - self.step % DEVIATION_CHECK_INTERVAL
                self._run_chunk(min(stop_step - self.step, steps_to_check, engine.chunk_steps))
                if self.step % DEVIATION_CHECK_INTERVAL == 0:
                    self._check_limits()

    def _run_chunk(self, steps: int) -> None:
        try:
            changes = self._engine.run_steps(steps)
        except UnphysicalError as error:
            self._raise_failure(str(error))
        if self._config.hyperdynamics:
            self._clock.append((self.step, self._engine.time_fs))
        if len(changes):
            self._bond_changes.append(changes)
            self._species_tracker = None

    def _check_limits(self) -> None:
        self._drift_monitor.add_row(self.step, self.thermo)
        if self._limits_deviation:
            self._deviation_monitor.add_checks(check_model_deviation(self._engine)[0])
        for monitor in self._drift_monitor, self._deviation_monitor:
            if failure := monitor.find_violation():
                self._raise_failure(failure)
        if self._model_checks and not self._has_warned_of_sel:
            template, positions = self._engine.state.template, self._engine.positions
            if count := self._model_checks.count_sel_overflows(template, positions):
                self._has_warned_of_sel = True
                rows = np.array([[self.step, count]])
                (message,) = get_sel_overflow_notes(rows, self._config.timestep_fs)
                warnings.warn(message, stacklevel=3)

    def _raise_failure(self, message: str) -> NoReturn:
        self._failure = message
        raise UnphysicalError(message) from None

    def _get_species_tracker(self) -> SpeciesTracker:
        """Replay all changes, because a tracker with finalized events cannot take further ones."""
        if self._species_tracker is None:
            template = self._engine.state.template
            tracker = SpeciesTracker(
                template.numbers,
                self._initial_bonds,
                self._config.count_steps(DEFAULT_CRITERIA.lifetime),
                get_isotopes(template.numbers, template.get_masses()),
            )
            if self._bond_changes:
                tracker.apply_changes(np.concatenate(self._bond_changes))
            tracker.finalize_events()
            self._species_tracker = tracker
        return self._species_tracker


def _select_potential(
    atoms: Atoms, structure: Atoms, model: ModelSource, calculator: BaseCalculator | None
) -> Model | ForceProvider:
    if model is not None and calculator is not None:
        raise InputError("Give `model` or `calculator`, not both.")
    if model is None and calculator is None and not isinstance(atoms.calc, SinglePointCalculator):
        calculator = atoms.calc
    if calculator is None:
        return load_model(model)
    if not hasattr(calculator, "get_forces") or isinstance(calculator, type):
        raise InputError(
            f"`calculator` cannot be {calculator!r}: it must be an instance of an ASE calculator."
        )
    atoms = atoms.copy()  # unlike `structure`, it has the magnetic moments and `info`
    atoms.pbc = structure.pbc
    return CalculatorForceProvider(calculator, atoms)
