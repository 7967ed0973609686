"""The MD engine on the CPU."""

from collections.abc import Mapping

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

from firedamp.chemistry import bonds
from firedamp.chemistry.trajectory_bonds import detect_bonds
from firedamp.geometry.cells import get_search_cell
from firedamp.md.barostat import Barostat
from firedamp.md.bond_graph import BondGraph, build_bond_graph, get_bonded_pairs
from firedamp.md.config import MDConfig
from firedamp.md.cpu import kernels
from firedamp.md.cpu.step_loops import FusedStepLoop, MultipleStepLoop, ProviderStepLoop, StepLoop
from firedamp.md.force_providers import ForceProvider, ModelForceProvider
from firedamp.md.hyperdynamics.bias import StrainBias
from firedamp.md.hyperdynamics.kernels import ENERGY, STOP_TIME, VIRIAL
from firedamp.md.integrator import ADDED_ENERGY, CLOSEST_APPROACH, KINETIC_ENERGY, STEP
from firedamp.md.state import (
    PER_LINK_FIELDS,
    MDEngine,
    Snapshot,
    SystemState,
    create_system_state,
    get_checkpoint_array,
)
from firedamp.md.thermostats.dispatch import create_thermostat
from firedamp.md.vibration_sampling import sample_thermal_positions
from firedamp.potential.model import Model
from firedamp.utils.errors import InputError

# Strong friction for 50 fs heats every vibration, and gives molecules no time to collide.
_THERMALIZATION = MDConfig(
    temperature=1, timestep_fs=0.5, thermostat="langevin", coupling_fs=5, seed=0
)
_THERMALIZATION_STEPS = 100
_NEVER = 2**62  # steps
_NO_CHANGES = np.zeros((0, 4), np.int64)
_BAROSTAT_KEY = "barostat_stiffness"


class CpuEngine(MDEngine):
    """Velocity Verlet with a thermostat and a bond tracker, and optionally a barostat and a bias.

    Args:
        potential: A model, which runs in the fused compiled loop, or any `ForceProvider`.
        atoms: The elements, masses, periodicity, and initial positions, velocities and cell.
        config: The time step, the thermostat, the barostat and the bias.
        threads: The maximum number of CPU threads for a model. By default, all.
        snapshot: A state of a run of the same `atoms` and `config`, from which to resume.
        track_bonds: If false, no bond change is reported, and no impossible contact or valence.

    Attributes:
        config: As provided.
        initial_bonds: [bond, 2] atom indices at step 0. Not set if `snapshot` is given.
    """

    def __init__(
        self,
        potential: Model | ForceProvider,
        atoms: Atoms,
        config: MDConfig,
        *,
        threads: int | None = None,
        snapshot: Snapshot | None = None,
        track_bonds: bool = True,
    ) -> None:
        self._loop: StepLoop
        self._potential, self._threads = potential, threads
        if isinstance(potential, Model):
            provider = ModelForceProvider(potential, atoms, threads=threads)
            self.state = create_system_state(potential.card.elements, atoms, config)
            if (interval := config.force_interval) > 1 and potential.inner:
                self._loop = MultipleStepLoop(provider, self.state, potential.inner, interval)
            else:
                self._loop = FusedStepLoop(provider)
        else:
            numbers, atom_types = np.unique(atoms.numbers, return_inverse=True)
            elements = tuple(chemical_symbols[number] for number in numbers)
            self.state = create_system_state(elements, atoms, config)
            self._loop, self.is_fused = ProviderStepLoop(potential, self.state, atom_types), False
        if not track_bonds:
            tracker = self.state.tracker._replace(update_interval=_NEVER, min_distance=0.0)
            self.state = self.state._replace(tracker=tracker)
        self.config, self.chunk_steps = config, self._loop.chunk_steps
        self._unreported_changes: list[np.ndarray] = []
        self._bond_graph: BondGraph | None = None  # None if it is out of date
        self._barostat: Barostat | None = None
        self._bias: StrainBias | None = None
        if config.pressure_bar is not None:
            self._barostat = Barostat(self.state, config, config.pressure_bar)
        if config.hyperdynamics:
            self._bias = StrainBias(self.state, config)
        if snapshot is not None:
            self._restore_state(snapshot.arrays)
        elif track_bonds:
            self.initial_bonds = self._initialize_bonds()
        else:
            self._evaluate_forces()
            self.initial_bonds = np.zeros((0, 2), np.int64)
        if self._barostat and np.isnan(self.get_potential_and_virial()[1]):
            raise InputError("`barostat` needs the stress, which this calculator does not give.")
        self._run_until(self.state, self.step)  # compiles the fused loop before anything is timed
        if self._bias:
            self._bias.set_bonds(self.state, self._get_bond_graph())
            self._evaluate_bias()

    @property
    def time_fs(self) -> float:
        return self._bias.time_fs if self._bias else super().time_fs

    @property
    def forces(self) -> np.ndarray:
        return self._loop.results[0]

    def get_potential_and_virial(self) -> tuple[float, float]:
        virial = self._loop.get_current_provider(self.state).compute_virial()
        if self._bias:
            virial += float(self._bias.state.totals[VIRIAL])
        return self._loop.results[1], virial

    def run_steps(self, steps: int) -> np.ndarray:
        if steps < 0:
            raise InputError(f"steps cannot be {steps}: it must be at least 0.")
        stop_step = self.step + steps
        if self._barostat or self._bias:
            self._run_with_updates(stop_step)
        else:
            self._run_until(self.state, stop_step)
        self.chunk_steps = self._loop.chunk_steps
        changes, self._unreported_changes = self._unreported_changes, []
        return np.concatenate([_NO_CHANGES, *changes])

    def set_cell(self, cell: np.ndarray) -> None:
        """Deform the cell to the vectors `cell` [3, 3] in Å, at fixed fractional coordinates.

        Velocities and bonds are kept. The change of the potential energy counts as added energy,
        so `Thermo.conserved_eV` is continuous. After an error the state is as before.
        """
        atoms = self.get_atoms()
        if not atoms.pbc.any():
            raise InputError("The cell cannot be changed: the atoms are periodic in no direction.")
        get_search_cell(Atoms(atoms.numbers, cell=cell, pbc=atoms.pbc))  # validates it
        atoms.set_cell(cell, scale_atoms=True)
        previous_energy = self._loop.results[1]
        self._deform_system(atoms.cell.array, atoms.positions)
        self.state.integrator.accumulators[ADDED_ENERGY] += self._loop.results[1] - previous_energy

    def set_temperature(self, temperature: float) -> None:
        """Replace the target or the ramp of `config` by `temperature` in K.

        A snapshot does not store it, just as it does not store `config`.
        """
        if self._bias:
            raise InputError(f"`temperature` cannot change to {temperature} under `hyperdynamics`.")
        thermostat = self.state.thermostat._replace(
            initial_temperature=float(temperature), final_temperature=float(temperature)
        )
        self.state = self.state._replace(thermostat=thermostat)

    def thermalize_vibrations(self) -> None:
        """Before step 0, give thermal vibrations to molecules that were built at rest lengths.

        Otherwise they would take that energy from the temperature. A bond change during this
        phase is dated to step 1, so that the run still starts with the specified mixture.
        In a large gas, a sample of the molecules supplies the geometries of all.
        """
        integrator, tracker = self.state.integrator, self.state.tracker
        temperature, seed = self.state.thermostat.initial_temperature, self.state.thermostat.seed
        config = _THERMALIZATION.model_copy(update={"temperature": temperature, "seed": seed})
        if not self._sample_vibrations(config):
            integrator.counters[STEP] = -_THERMALIZATION_STEPS
            self._loop.evaluate_forces(self.state)  # multiple time steps weight them by the step
        state = self.state._replace(
            integrator=integrator._replace(timestep=config.timestep_fs),
            thermostat=create_thermostat(config),
            tracker=tracker._replace(lifetime=_THERMALIZATION_STEPS + 1),  # confirms no change
        )
        self._run_until(state, 0)
        is_active = bonds.get_active_link_mask(tracker)
        tracker.changed_at[is_active] = tracker.changed_at[is_active].clip(1)
        correction = temperature / self.get_thermo().temperature_K
        integrator.velocities[...] *= np.sqrt(correction)
        integrator.accumulators[KINETIC_ENERGY] *= correction
        integrator.accumulators[ADDED_ENERGY] = 0.0

    def _sample_vibrations(self, config: MDConfig) -> bool:
        """Apply `sample_thermal_positions` under `config`, and return whether that was possible."""
        if not isinstance(model := self._potential, Model):
            return False

        def thermalize_sample(sample: Atoms) -> np.ndarray:
            engine = CpuEngine(model, sample, config, threads=self._threads, track_bonds=False)
            engine.run_steps(_THERMALIZATION_STEPS)
            return engine.positions

        molecule_indices = self._get_bond_graph().molecule_indices
        rng = np.random.default_rng(config.seed)
        positions = sample_thermal_positions(
            self.get_atoms(), molecule_indices, thermalize_sample, rng
        )
        if positions is not None:
            self.positions[...] = positions
            self._evaluate_forces()
        return positions is not None

    def _run_until(self, state: SystemState, stop_step: int) -> None:
        while True:
            self._collect_changes(self._loop.run_until(state, stop_step), state)
            if self.step == stop_step:
                return

    def _run_with_updates(self, stop_step: int) -> None:
        """An update precedes its step, so a run that resumes at that step still makes it."""
        barostat, bias = self._barostat, self._bias
        intervals = [part.interval for part in (barostat, bias) if part]
        while (step := self.step) < stop_step and not (bias and bias.time_fs >= self.stop_time_fs):
            if barostat and step % barostat.interval == 0:
                self._apply_barostat(barostat)
            pause = min(stop_step, *(step + interval - step % interval for interval in intervals))
            if not bias:
                self._run_until(self.state, pause)
                continue
            if step % bias.interval == 0:
                bias.update_level(self.state)
                self._evaluate_bias()
            bias.state.totals[STOP_TIME] = self.stop_time_fs
            status = self._loop.run_biased_until(self.state, pause, bias.state)
            if self._collect_changes(status, self.state):
                bias.set_bonds(self.state, self._get_bond_graph())
                self._evaluate_bias()

    def _evaluate_bias(self) -> None:
        if self._bias:
            self._loop.get_current_provider(self.state)  # its neighbour list too
            self._bias.evaluate(self.state, self._loop.neighbours, self.forces)

    def _collect_changes(self, status: int, state: SystemState) -> bool:
        """Raise if `status` shows an instability. Return whether a bond has changed."""
        if status == kernels.NOT_FINITE or self._has_tracker_error():
            raise self._create_instability_error(state.integrator.timestep)
        if not state.tracker.status[bonds.LOG_LENGTH]:
            return False
        self._unreported_changes.append(bonds.pop_changes(state.tracker))
        self._bond_graph = None
        return True

    def _get_bond_graph(self) -> BondGraph:
        if self._bond_graph is None:
            pairs = get_bonded_pairs(self.state.tracker)
            self._bond_graph = build_bond_graph(pairs, len(self.positions))
        return self._bond_graph

    def _apply_barostat(self, barostat: Barostat) -> None:
        def measure_forces() -> tuple[np.ndarray, float, float]:
            """The forces and the virial with those of the bias, and the energy of the bias."""
            virial = self.get_potential_and_virial()[1]
            if not self._bias:
                return self.forces, virial, 0.0
            return self.forces + self._bias.state.forces, virial, self._bias.state.totals[ENERGY]

        forces, virial, initial_bias = measure_forces()
        move = barostat.draw_move(self.state, self._get_bond_graph(), forces, virial)
        self._deform_system(move.cell, move.positions)
        forces, virial, final_bias = measure_forces()
        work = barostat.finish_move(move, forces, virial) - (final_bias - initial_bias)
        self.state.integrator.accumulators[ADDED_ENERGY] += work

    def _deform_system(self, cell: np.ndarray, positions: np.ndarray) -> None:
        """Set `cell` and `positions`, and update the forces. An error changes nothing."""
        previous_state, previous_positions = self.state, self.positions.copy()
        provider = self._loop.provider
        arrays = {key: array.copy() for key, array in provider.get_checkpoint_arrays().items()}
        try:
            self.state, self.positions[...] = self.state.replace_cell(cell), positions
            self._evaluate_forces()
        except BaseException:
            self.state, self.positions[...] = previous_state, previous_positions
            provider.restore_state(arrays, self.state.template.cell.array)
            self._loop.evaluate_forces(self.state)
            raise
        self._evaluate_bias()

    def _has_tracker_error(self) -> bool:
        return self.state.tracker.status[bonds.ERROR_CODE] != bonds.NO_ERROR

    def _compute_deviation(self) -> np.ndarray:
        return self._loop.get_current_provider(self.state).compute_deviation(self.positions)

    def _get_provider_arrays(self) -> dict[str, np.ndarray]:
        arrays = self._loop.provider.get_checkpoint_arrays()
        if self._barostat:
            arrays = arrays | {_BAROSTAT_KEY: self._barostat.stiffness_sums}
        return arrays | self._bias.get_checkpoint_arrays() if self._bias else arrays

    def _evaluate_forces(self) -> None:
        self._loop.evaluate_forces(self.state)
        accumulators = self.state.integrator.accumulators
        accumulators[CLOSEST_APPROACH] = min(accumulators[CLOSEST_APPROACH], self._loop.results[2])

    def _initialize_bonds(self) -> np.ndarray:
        try:
            self._evaluate_forces()
        finally:  # coincident atoms also give non-finite forces, but this message names them
            kernels.update_tracker(self.state.tracker, self._loop.neighbours, 0)
            if self._has_tracker_error():
                raise InputError(f"The starting structure is impossible: {self._describe_error()}.")
        initial_bonds = detect_bonds(self.get_atoms())
        bonds.set_bonds(self.state.tracker, initial_bonds)
        return initial_bonds

    def _restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        if "cell" in arrays:  # a run's checkpoint passes it with the atoms instead
            self.state = self.state.replace_cell(get_checkpoint_array(arrays, "cell", (3, 3)))
        for name, array in self.state.get_checkpoint_arrays().items():
            # The mask depends on `link_count`, which is restored first.
            is_per_link = name in PER_LINK_FIELDS
            index = bonds.get_active_link_mask(self.state.tracker) if is_per_link else ...
            array[index] = get_checkpoint_array(arrays, name, array[index].shape)
        if self._barostat:
            self._barostat.stiffness_sums[:] = get_checkpoint_array(arrays, _BAROSTAT_KEY, (2,))
        if self._bias:
            self._bias.restore_state(arrays)
        self._loop.provider.restore_state(arrays, self.state.template.cell.array)
        self._loop.evaluate_forces(self.state)
