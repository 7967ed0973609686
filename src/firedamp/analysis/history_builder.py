"""Follows the bonds and molecules of another program's trajectory from frame to frame."""

from array import array

import numpy as np

from firedamp.analysis.atom_registry import AtomRegistry, make_renumbering_error
from firedamp.analysis.events import SpeciesTracker
from firedamp.analysis.frame_sampler import FrameSampler, SampledFrame
from firedamp.analysis.frame_timer import TIME_UNIT_FS
from firedamp.analysis.transfers import separate_transfers
from firedamp.chemistry.bond_criteria import BondCriteria
from firedamp.chemistry.trajectory_bonds import (
    OverlapError,
    TrajectoryBondTracker,
    detect_bonds,
    select_bonds_by_order,
)
from firedamp.io.frames import Frame
from firedamp.utils.errors import InputError

# If the highest ids vanish, and more bonds break in that frame than this count plus this multiple
# of the mean number of changes, then the ids have shifted.
_MAX_BROKEN_COUNT, _MAX_CHANGE_RATIO = 2, 10


def detect_frame_bonds(frame: Frame, criteria: BondCriteria) -> np.ndarray:
    """Return the bonds [bond, 2] of a frame that has no history."""
    if frame.bonds is None or frame.orders is None:
        return detect_bonds(frame.to_atoms(), criteria)
    return select_bonds_by_order(frame.bonds, frame.orders)


class HistoryBuilder:
    """The trackers of one trajectory. Times are indices in units of `TIME_UNIT_FS`.

    Args:
        first: The first frame.
        initial_bonds: [bond, 2] its bonds.
        criteria: The distance ratios and the lifetime of a bond.
        name: The trajectory's name, for messages.
        has_ids: Whether the file identifies its atoms, other than by their order.

    Attributes:
        initial_bonds: As in `History`, so with those of inserted molecules.
    """

    def __init__(
        self,
        first: Frame,
        initial_bonds: np.ndarray,
        criteria: BondCriteria,
        name: str,
        *,
        has_ids: bool,
    ) -> None:
        self.initial_bonds, self._criteria, self._previous = initial_bonds, criteria, first
        self.lifetime = round(criteria.lifetime / TIME_UNIT_FS)
        self.atoms = AtomRegistry(first, has_ids=has_ids)
        self.bond_tracker = TrajectoryBondTracker(first.numbers, initial_bonds, criteria)
        self.species_tracker = SpeciesTracker(
            first.numbers, initial_bonds, self.lifetime, self.atoms.isotopes
        )
        self.frame_sampler = FrameSampler(first.numbers, TIME_UNIT_FS)
        self._changes, self._time_index = array("q"), 0
        self._name, self._frame_count = name, 0
        # The changes of deleted atoms' bonds wait here until all earlier changes are known.
        self._delayed_changes = np.zeros((0, 4), np.int64)

    @property
    def changes(self) -> np.ndarray:
        """As in `History`."""
        return np.array(self._changes).reshape(-1, 4)

    def add_frame(self, frame: Frame, index: int, time_index: int, cell: np.ndarray) -> None:
        """Take the next frame, which has `index` in its file. `cell` is as in `SampledFrame`."""
        if self._frame_count:
            # A change that one frame shows is assumed to have lasted for one frame interval.
            confirmed_index = min(time_index, 2 * time_index - self._time_index - self.lifetime - 1)
            try:
                if frame.ids is self._previous.ids:
                    changes = self._update_bonds(frame, time_index, confirmed_index)
                else:
                    location = f"Frame {index + 1} of {self._name}"
                    changes = self._change_atoms(frame, time_index, confirmed_index, location)
            except OverlapError as error:
                raise InputError(f"In frame {index + 1} of {self._name}, {error}.") from None
            self._apply_changes(changes, confirmed_index)
        if frame.positions is not None:
            positions = self.atoms.expand_positions(frame.positions)
            self.frame_sampler.add_frame(time_index, positions, cell)
            self.frame_sampler.extract_event_frames(self.species_tracker.events)
        self._previous, self._time_index = frame, time_index
        self._frame_count += 1

    def finish(self, cell: np.ndarray) -> None:
        """Close all events. `cell` is that of the last frame."""
        self._apply_changes(self._delayed_changes[:0], np.inf)
        self.frame_sampler.extract_event_frames(self.species_tracker.events)
        if self._previous.positions is not None:
            positions = self.atoms.expand_positions(self._previous.positions).astype(np.float32)
            self.frame_sampler.add_snapshot(self._time_index, SampledFrame(positions, cell))
        if self.atoms.presence is not None:
            separate_transfers(self.species_tracker, self.changes, self.atoms.presence)
            self.frame_sampler.pad_snapshots()

    def _update_bonds(self, frame: Frame, time_index: int, confirmed_index: int) -> np.ndarray:
        tracker, times = self.bond_tracker, (time_index, confirmed_index)
        if frame.positions is not None:
            changes = tracker.update_from_positions(frame.positions, frame.cell, frame.pbc, *times)
        else:
            assert frame.bonds is not None and frame.orders is not None
            changes = tracker.update_from_orders(frame.bonds, frame.orders, *times)
        return self.atoms.convert_changes(changes)

    def _apply_changes(self, changes: np.ndarray, confirmed_index: float) -> None:
        if len(self._delayed_changes):
            is_due = self._delayed_changes[:, 0] <= confirmed_index
            changes = np.concatenate([changes, self._delayed_changes[is_due]])
            self._delayed_changes = self._delayed_changes[~is_due]
        if len(changes):
            self._changes.frombytes(changes.tobytes())
            self.species_tracker.apply_changes(changes)
        self.species_tracker.finalize_events(confirmed_index)

    def _change_atoms(
        self, frame: Frame, time_index: int, confirmed_index: int, location: str
    ) -> np.ndarray:
        """As `_update_bonds`, for a frame in which atoms were inserted or deleted."""
        atoms, old_indices, old_count = self.atoms, self.atoms.indices, len(self.atoms.numbers)
        rows = atoms.change_atoms(self._previous, frame, time_index, location)
        new_bonds = np.zeros((0, 2), np.int64)
        if len(atoms.numbers) > old_count:
            new_bonds = detect_frame_bonds(frame, self._criteria)
            new_bonds = new_bonds[(atoms.indices[new_bonds] >= old_count).all(axis=1)]
            pairs = atoms.indices[new_bonds]
            self.initial_bonds = np.concatenate([self.initial_bonds, pairs])
            self.species_tracker.add_atoms(atoms.numbers[old_count:], pairs, atoms.isotopes)
            self.frame_sampler.numbers = atoms.numbers
        delayed = self.bond_tracker.replace_atoms(frame.numbers, rows, new_bonds, time_index)
        delayed[:, 1:3] = np.sort(old_indices[delayed[:, 1:3]], axis=1)
        self._delayed_changes = np.concatenate([self._delayed_changes, delayed])

        linked_before = self.bond_tracker.get_linked_pairs() @ [len(frame.ids), 1]
        changes = self._update_bonds(frame, time_index, confirmed_index)
        linked_after = self.bond_tracker.get_linked_pairs() @ [len(frame.ids), 1]
        broken_count = np.isin(linked_before, linked_after, invert=True).sum()
        mean_count = len(self._changes) / 4 / self._frame_count
        is_compressed = (rows < 0).any() and np.ptp(frame.ids) == len(frame.ids) - 1
        if is_compressed and broken_count > _MAX_BROKEN_COUNT + _MAX_CHANGE_RATIO * mean_count:
            raise make_renumbering_error(
                f"{location} lacks some atoms, and {broken_count} bonds of the others break at once"
            )
        return changes
