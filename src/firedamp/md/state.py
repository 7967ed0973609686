"""The state of an MD run, and the interface that the CPU and GPU engines share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from ase import Atoms, units
from ase.constraints import FixAtoms
from ase.data import atomic_numbers

from firedamp.chemistry import bonds
from firedamp.chemistry.bonds import BondTracker
from firedamp.md.config import MDConfig
from firedamp.md.integrator import (
    ADDED_ENERGY,
    CLOSEST_APPROACH,
    KINETIC_ENERGY,
    STEP,
    IntegratorState,
    create_integrator_state,
    get_integrator_arrays,
)
from firedamp.md.thermostats.base import ThermostatState
from firedamp.md.thermostats.dispatch import create_thermostat
from firedamp.utils.errors import InputError, UnphysicalError
from firedamp.utils.units import BAR, BOLTZMANN, format_time

# Most of their capacity is unused, so a snapshot holds only the active links, concatenated.
PER_LINK_FIELDS = "links", "changed_at"
_MAX_LISTED_ATOMS = 6  # in an error message


class Thermo(NamedTuple):
    """The thermodynamic state at one step. The field names are the columns of thermo.csv.

    Attributes:
        temperature_K: From the kinetic energy, with 3N - 3 degrees of freedom, or 3 for each free
            atom if any is fixed.
        potential_eV: Relative to isolated atoms for a model; on its own scale for a calculator.
        total_eV: The potential plus the kinetic energy.
        pressure_bar: NaN unless the cell is periodic in all directions and the virial is known.
        conserved_eV: The total minus the energy added by the thermostat, the bias and changes of
            the cell.
    """

    temperature_K: float
    potential_eV: float
    total_eV: float
    pressure_bar: float
    conserved_eV: float


class Snapshot(NamedTuple):
    """The data needed to resume a run, bit for bit if on the same device."""

    step: int
    thermo: Thermo
    closest_approach: float  # Å between any two atoms, over every step so far
    arrays: dict[str, np.ndarray]  # by their keys in checkpoint.npz


def copy_checkpoint_arrays(
    arrays: Mapping[str, np.ndarray], tracker: BondTracker
) -> dict[str, np.ndarray]:
    """Return copies of `arrays` for a `Snapshot`, with only the active links of `tracker`."""
    is_active = bonds.get_active_link_mask(tracker)
    return {
        name: array[is_active] if name in PER_LINK_FIELDS else array.copy()
        for name, array in arrays.items()
    }


def get_checkpoint_array(
    arrays: Mapping[str, np.ndarray], name: str, expected_shape: tuple[int, ...]
) -> np.ndarray:
    """Return `arrays[name]`. Raises `InputError` if it is missing or has another shape."""
    if name not in arrays or arrays[name].shape != expected_shape:
        problem = f"has shape {arrays[name].shape}" if name in arrays else "is missing"
        raise InputError(
            f"The checkpoint does not belong to these atoms: its array {name!r} {problem}; "
            f"expected shape {expected_shape}."
        )
    return arrays[name]


class SystemState(NamedTuple):
    """All that a run keeps from step to step, apart from its forces."""

    template: Atoms  # the elements, masses, fixed atoms and current cell
    volume: float  # Å³; NaN unless periodic in all directions
    integrator: IntegratorState
    thermostat: ThermostatState
    tracker: BondTracker

    @property
    def step(self) -> int:
        """The number of completed steps."""
        return int(self.integrator.counters[STEP])

    @property
    def periodic_cell(self) -> np.ndarray:
        """[3, 3] cell vectors in Å, with zero rows for non-periodic directions."""
        return self.template.cell.array * self.template.pbc[:, None]

    def replace_cell(self, cell: np.ndarray) -> "SystemState":
        """Return a state that shares all arrays but has the cell vectors `cell` [3, 3] in Å."""
        template = self.template.copy()
        template.cell = cell
        return self._replace(template=template, volume=_get_volume(template))

    def get_checkpoint_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that a step changes, by their stored keys. They are not copies."""
        variables = self.thermostat.variables
        return {
            **get_integrator_arrays(self.integrator),
            **bonds.get_checkpoint_arrays(self.tracker),
            **({"thermostat_variables": variables} if len(variables) else {}),
        }


def create_system_state(elements: tuple[str, ...], atoms: Atoms, config: MDConfig) -> SystemState:
    """Return the state at step 0, without bonds. `elements` has the symbol of each atom type."""
    numbers = [atomic_numbers[element] for element in elements]
    integrator = create_integrator_state(atoms, config.timestep_fs)
    template = Atoms(atoms.numbers, cell=atoms.cell, pbc=atoms.pbc, masses=atoms.get_masses())
    if integrator.is_fixed.any():
        template.set_constraint(FixAtoms(mask=integrator.is_fixed))
    return SystemState(
        template,
        _get_volume(atoms),
        integrator,
        create_thermostat(config),
        bonds.create_bond_tracker(numbers, len(atoms), config.timestep_fs),
    )


def _get_volume(atoms: Atoms) -> float:
    return atoms.cell.volume if atoms.pbc.all() else np.nan


class PauseSchedule(NamedTuple):
    """The calls that the caller expects to make, so that a GPU can run ahead.

    A wrong prediction only costs time.
    """

    get_next_pause: Callable[[int], int] = lambda step: step
    check_interval: int | None = None  # steps between calls of `MDEngine.compute_deviation`


class MDEngine(ABC):
    """A system that can be advanced in time, on either device.

    Attributes:
        state: The state at the current step.
        chunk_steps: A step count that takes a fraction of a second. A caller that runs no more
            at a time can handle signals and show progress.
        is_fused: Whether the forces come from a model's compiled kernels alone.
        stop_time_fs: Under hyperdynamics, `run_steps` returns early once `time_fs` reaches this.
    """

    state: SystemState
    chunk_steps: int
    is_fused: bool = True
    stop_time_fs: float = np.inf

    @abstractmethod
    def run_steps(self, steps: int) -> np.ndarray:
        """Advance by `steps` steps.

        Returns:
            [change, 4] the bond changes that were confirmed meanwhile: step, lower atom, higher
            atom, and 1 if formed or 0 if broken.

        Raises:
            UnphysicalError: After a non-finite force, or an impossible contact or valence.
        """

    @abstractmethod
    def _compute_deviation(self) -> np.ndarray:
        """As `compute_deviation`, but it may give NaN or raise `UnphysicalError`."""

    @property
    @abstractmethod
    def forces(self) -> np.ndarray:
        """[atom, 3] in eV/Å, valid until the next `run_steps`."""

    @abstractmethod
    def get_potential_and_virial(self) -> tuple[float, float]:
        """Return the potential energy, as in `Thermo`, and the trace of the virial, in eV."""

    @abstractmethod
    def _get_provider_arrays(self) -> dict[str, np.ndarray]:
        """As `ForceProvider.get_checkpoint_arrays`."""

    @property
    def step(self) -> int:
        """The number of completed steps."""
        return self.state.step

    @property
    def time_fs(self) -> float:
        """The physical time, which exceeds that of the steps only under hyperdynamics."""
        return self.step * self.state.integrator.timestep

    @property
    def temperature(self) -> float:
        """In K, as in `Thermo`."""
        integrator = self.state.integrator
        kinetic_energy = float(integrator.accumulators[KINETIC_ENERGY])
        return 2 * kinetic_energy / (integrator.degrees_of_freedom * BOLTZMANN)

    @property
    def positions(self) -> np.ndarray:
        """[atom, 3] in Å, not wrapped, and valid until the next `run_steps`."""
        return self.state.integrator.positions

    @property
    def is_valid(self) -> bool:
        """False while an atom has too many bonds, which may turn out to be an instability."""
        return not self.state.tracker.status[bonds.OVERBONDED_COUNT]

    @property
    def confirmed_step(self) -> int:
        """The step up to which every bond change has been reported."""
        return self.step - self.state.tracker.lifetime - self.state.tracker.update_interval

    def compute_deviation(self) -> np.ndarray:
        """Return the model deviation [atom] in eV/Å, as `Committee.compute_deviation` does.

        If the forces of any member are not finite, it is infinite for every atom.
        """
        try:
            deviation = self._compute_deviation()
        except UnphysicalError:
            deviation = np.array(np.inf)
        return deviation if np.isfinite(deviation).all() else np.full(len(self.positions), np.inf)

    def get_atoms(self) -> Atoms:
        """Return a new `Atoms` with the current positions, velocities and cell."""
        atoms = self.state.template.copy()
        atoms.positions = self.positions
        atoms.set_velocities(self.state.integrator.velocities / units.fs)
        return atoms

    def get_thermo(self) -> Thermo:
        """Return the thermodynamic state at the current step."""
        accumulators = self.state.integrator.accumulators.tolist()
        kinetic, (potential, virial) = accumulators[KINETIC_ENERGY], self.get_potential_and_virial()
        return Thermo(
            temperature_K=self.temperature,
            potential_eV=potential,
            total_eV=potential + kinetic,
            pressure_bar=(2 * kinetic + virial) / (3 * self.state.volume * BAR),
            conserved_eV=potential + kinetic - accumulators[ADDED_ENERGY],
        )

    def take_snapshot(self) -> Snapshot:
        """Return a copy of the current state, from which a `CpuEngine` can resume."""
        state, thermo = self.state, self.get_thermo()
        arrays = self._get_provider_arrays() | state.get_checkpoint_arrays()
        arrays = copy_checkpoint_arrays(arrays | {"cell": state.template.cell.array}, state.tracker)
        closest_approach = float(state.integrator.accumulators[CLOSEST_APPROACH])
        return Snapshot(self.step, thermo, closest_approach, arrays)

    def _create_instability_error(self, timestep: float) -> UnphysicalError:
        time = format_time(max(self.step, 0) * timestep)
        return UnphysicalError(f"The run became unphysical at {time}: {self._describe_error()}.")

    def _describe_error(self) -> str:
        tracker = self.state.tracker
        error_code, first, second = tracker.status[bonds.ERROR_CODE : bonds.SECOND_ATOM + 1]
        if error_code == bonds.CONTACT_ERROR:
            distance = self.get_atoms().get_distance(first, second, mic=True)
            cause = f"atoms {self._format_atoms([first, second])} are {distance:.2f} Å apart"
        elif error_code == bonds.VALENCE_ERROR:
            partners = self._format_atoms(bonds.get_bonded_atoms(tracker, first))
            cause = f"atom {self._format_atoms([first])} stays bonded to {partners}"
        else:
            indices = np.flatnonzero(~np.isfinite(self.forces).all(axis=1)).tolist()
            names = self._format_atoms(indices[:_MAX_LISTED_ATOMS])
            cause = f"the energy is not finite, nor the force on atoms {names}"
        return f"{cause} (counting from 0)"

    def _format_atoms(self, indices: list[int]) -> str:
        return ", ".join(f"{self.state.template[index].symbol}{index}" for index in indices)
