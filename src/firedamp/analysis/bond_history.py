"""The bond changes of one trajectory, from `burn` or from another program."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from firedamp.analysis.events import Molecule, SpeciesTracker
from firedamp.analysis.frame_sampler import FrameSampler
from firedamp.analysis.run_metadata import RunMetadata
from firedamp.analysis.transfers import separate_transfers
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.utils.units import PS

# In eV/Å between a committee's members, on one atom. With the shipped model, this detects most of
# the errors above 0.5 eV/Å; see `benchmarks/errors.py deviation`.
DEVIATION_THRESHOLD = 0.15


@dataclass(eq=False)
class History:
    """The input of an analysis. `history_io` stores every field.

    A *row* is a frame of a trajectory, or a time at which a run wrote its tables.
    """

    name: str
    numbers: np.ndarray  # [atom]
    ids: np.ndarray  # [atom] as the user's files have them
    time_unit_fs: float
    has_time: bool  # if False, `time_unit_fs` is only an estimate
    lifetime: int  # the minimum lifetime of a molecule, in time indices
    spacing_fs: float  # between updates of the bonds
    time_indices: np.ndarray  # [row]
    steps: np.ndarray  # [row] MD steps, or else frames from 0
    volume: np.ndarray  # [row] Å³; NaN if unknown
    temperature: np.ndarray  # [row] K; NaN if unknown
    initial_bonds: np.ndarray  # [bond, 2]
    changes: np.ndarray  # [change, 4] time index, atom, atom, formed
    frame_sampler: FrameSampler
    notes: list[str] = field(default_factory=list)
    origin: int = 0  # the time index that `get_times` maps to zero
    # Formation and breaking distances in sums of radii; None for a stored analysis that omits them.
    bond_thresholds: tuple[float, float] | None = (
        DEFAULT_CRITERIA.formation_ratio,
        DEFAULT_CRITERIA.breaking_ratio,
    )
    isotopes: np.ndarray | None = None  # [atom] as `get_isotopes` gives them; None if unknown
    # [atom, 2] the time indices of each atom's insertion and deletion, or else ∓`NEVER`; None if
    # all atoms are always present. `initial_bonds` includes those of inserted molecules.
    presence: np.ndarray | None = None
    # Only a run by `burn` has the remaining fields.
    metadata: RunMetadata | None = None
    thermo: dict[str, np.ndarray] = field(default_factory=dict)  # [row] each
    # [check, 3] time index, maximum deviation (eV/Å), number of atoms above `DEVIATION_THRESHOLD`
    deviation_checks: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))
    # [entry, 3] time index, atom index and deviation, for the highest deviations of each check
    high_deviation_atoms: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))
    physical_times_fs: np.ndarray | None = None  # [row] the clock of a hyperdynamics run

    @property
    def is_biased(self) -> bool:
        """Whether the time indices count the MD time of a hyperdynamics run."""
        return self.physical_times_fs is not None

    @property
    def duration_fs(self) -> float:
        """The physical time from the first row to the last."""
        if self.physical_times_fs is not None:
            return float(self.physical_times_fs[-1])
        return float(np.ptp(self.time_indices)) * self.time_unit_fs

    @cached_property
    def species_tracker(self) -> SpeciesTracker:
        """The species and events of the whole trajectory, computed once."""
        tracker = SpeciesTracker(self.numbers, self.initial_bonds, self.lifetime, self.isotopes)
        tracker.apply_changes(self.changes)
        tracker.finalize_events()
        if self.presence is not None:
            separate_transfers(tracker, self.changes, self.presence)
        self.frame_sampler.update_equations(tracker.events, tracker.species)
        return tracker

    def get_times(self, time_indices: Any) -> np.ndarray:
        """Convert `time_indices` to physical ps or, without `has_time`, to frame indices."""
        if self.physical_times_fs is not None:
            times_fs = np.interp(time_indices, self.time_indices, self.physical_times_fs)
            return np.round(times_fs / PS, 9)
        if self.has_time:
            return np.round(np.subtract(time_indices, self.origin) * (self.time_unit_fs / PS), 9)
        return np.searchsorted(self.time_indices, time_indices)

    def convert_md_duration(self, time_index: int, duration_ps: float) -> float:
        """Return the physical ps that pass in `duration_ps` of MD time from `time_index` on."""
        if not self.is_biased or not duration_ps:
            return duration_ps
        stop = time_index + duration_ps * PS / self.time_unit_fs
        overrun_ps = max(stop - self.time_indices[-1], 0) * self.time_unit_fs / PS
        return max(float(np.ptp(self.get_times([time_index, stop]))) + overrun_ps, duration_ps)

    def iterate_molecule_maps(self, time_indices: Iterable[float]) -> Iterator[dict[int, Molecule]]:
        """Yield the molecule of each present atom at each of the ascending `time_indices`.

        The same dictionary is updated in place and yielded each time.
        """
        molecule_by_atom = {
            atom: molecule
            for molecule in self.species_tracker.initial_molecules
            for atom in molecule.atoms
        }
        events, applied_count = self.species_tracker.timeline, 0
        for time_index in time_indices:
            while applied_count < len(events) and events[applied_count].time_index <= time_index:
                event = events[applied_count]
                for atom in event.atoms if self.presence is not None else ():
                    del molecule_by_atom[atom]
                molecule_by_atom |= {
                    a: product for product in event.products for a in product.atoms
                }
                applied_count += 1
            yield molecule_by_atom


def align_time_origins(histories: list[History]) -> list[History]:
    """Make each of several `histories` count time from its first row, in place. Return them."""
    if len(histories) > 1:
        for history in histories:
            history.origin = int(history.time_indices[0])
    return histories
