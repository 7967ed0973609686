"""Evaluation of a model on the CPU, for one system or for a batch of frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import compress, groupby
from typing import Any, Self

import numpy as np
from ase import Atoms
from ase.data import atomic_numbers

from firedamp.backends.jit import resolve_thread_count, start_threads
from firedamp.geometry.cells import check_positions, get_search_cell
from firedamp.geometry.cluster_pairs import concatenate_clusters, is_cluster
from firedamp.geometry.local_density import check_bin_counts
from firedamp.geometry.neighbours import create_neighbour_list, grow_neighbour_list
from firedamp.potential.cpu import diatomics
from firedamp.potential.cpu.forces import (
    ENERGY,
    LIST_IS_STALE,
    MIN_DISTANCE,
    THREADS,
    VIRIAL,
    compute_forces,
    create_evaluator_state,
    get_atomic_energies,
    replace_model,
)
from firedamp.potential.cpu.packing import PackedModel, pack_model
from firedamp.potential.low_rank import reduce_rank
from firedamp.potential.model import Model
from firedamp.utils.errors import UnphysicalError

SKIN = 1.5  # Å; the largest skin of the neighbour list
# In a dense system, testing the candidates at every step costs more than frequent searches.
_MIN_SKIN, _SKIN_PER_SPACING = 0.8, 0.28  # Å, and as a fraction of the mean atomic spacing
_MIN_TILES_PER_THREAD = 3  # with fewer, waking a thread costs more time than it saves
_CLUSTER_BATCH_SIZE = 500


@lru_cache(maxsize=16)
def _get_packed_member(model: Model, member: int) -> tuple[PackedModel, diatomics.DiatomicTable]:
    descriptor, arrays = reduce_rank(model.card, model.members[member])
    table = diatomics.create_diatomic_table(model.card.architecture, len(model.card.elements))
    return pack_model(model.card, arrays, descriptor), table


def _choose_skin(cell: np.ndarray, pbc: np.ndarray, atom_count: int) -> float:
    """Return the skin in Å. It depends on the current `cell` alone, so that a run can resume."""
    if not pbc.all():
        return SKIN
    spacing = (abs(np.linalg.det(cell)) / max(atom_count, 1)) ** (1 / 3)
    # Rounded, so that it does not depend on the last bits of the determinant.
    return round(min(max(_SKIN_PER_SPACING * float(spacing), _MIN_SKIN), SKIN), 2)


class CpuEvaluator:
    """Energy, forces and virial of one system, with a persistent neighbour list.

    Args:
        model: The potential.
        atoms: Gives the elements and periodicity, which are fixed, and the initial cell.
        threads: The maximum number of threads. None selects the default.
        member: The index of the committee member.
        use_table: Whether to look up lone atoms and isolated diatomics in a table. That is faster,
            and agrees with the networks to their rounding.

    Attributes:
        isolated_energy: The sum of the isolated atoms' energies, in eV.
    """

    def __init__(
        self,
        model: Model,
        atoms: Atoms,
        *,
        threads: int | None = None,
        member: int = 0,
        use_table: bool = True,
    ) -> None:
        atom_types = model.card.get_atom_types(atoms.numbers)
        skin = _choose_skin(get_search_cell(atoms), atoms.pbc, len(atoms))
        neighbours = create_neighbour_list(atoms, atom_types, model.card.architecture.cutoff, skin)
        active = diatomics.create_active_tiles(neighbours, use_table=use_table)
        max_threads = max(len(neighbours.candidate_start) // _MIN_TILES_PER_THREAD, 1)
        self.threads = min(resolve_thread_count(threads), max_threads)
        self.state = create_evaluator_state(
            *_get_packed_member(model, member), neighbours, active, self.threads
        )
        self._model, self._member, self._pbc = model, member, atoms.pbc.copy()
        self._isolated_energies = model.members[member]["atom_energies"][atom_types]
        self.isolated_energy = float(self._isolated_energies.sum())

    def run_kernel(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(self.state, *arguments)`, run on this evaluator's threads."""
        self.state.control[THREADS] = start_threads(self.threads)
        return function(self.state, *arguments)

    def prepare_retry(self) -> None:
        """After `compute_forces` has returned 0, grow the list or fill the table as it needs."""
        if self.is_list_stale:
            self._grow_capacity()
        for first, second in np.argwhere(self.state.table.status == diatomics.REQUESTED).tolist():
            if self.state.table.status[first, second] != diatomics.READY:
                self._tabulate_diatomic((min(first, second), max(first, second)))

    def _tabulate_diatomic(self, types: tuple[int, int]) -> None:
        """Evaluate the networks on a row of diatomics of `types`, out of range of each other."""
        card, distances = self._model.card, diatomics.get_sample_distances(self.state.table)
        positions = np.zeros((len(distances), 2, 3))
        positions[:, 1, 0] = distances
        positions[..., 2] = (
            2 * (card.architecture.cutoff + SKIN) * np.arange(len(distances))[:, None]
        )
        numbers = [atomic_numbers[card.elements[type_index]] for type_index in types]
        atoms = Atoms(np.tile(numbers, len(distances)), positions.reshape(-1, 3))
        evaluator = CpuEvaluator(
            self._model, atoms, threads=1, member=self._member, use_table=False
        )
        evaluator.evaluate(atoms.positions, allow_nonfinite=True)
        energies = get_atomic_energies(evaluator.state).reshape(-1, 2)
        diatomics.fill_table(self.state.table, types, energies, evaluator.forces[::2, 0])

    def _grow_capacity(self) -> None:
        state = self.state
        try:
            neighbours = grow_neighbour_list(state.neighbours)
            self.state = create_evaluator_state(
                state.model, state.table, neighbours, state.active, len(state.scratch)
            )
        finally:
            # The old counts exceed the old capacity: if allocation fails, no kernel may use them.
            state.neighbours.candidate_start[:] = 0

    def set_cell(self, cell: np.ndarray) -> None:
        """Use the cell vectors `cell` [3, 3] in Å from the next evaluation on."""
        neighbours = self.state.neighbours
        neighbours.cell[...] = get_search_cell(Atoms(cell=cell, pbc=self._pbc))
        neighbours.inverse_cell[...] = np.linalg.inv(neighbours.cell)
        skin = _choose_skin(neighbours.cell, self._pbc, len(self.forces))
        self.state = self.state._replace(neighbours=neighbours._replace(skin=skin))
        self.state.control[LIST_IS_STALE] = 1

    def evaluate(self, positions: np.ndarray, *, allow_nonfinite: bool = False) -> None:
        """Update the energy, forces and virial for `positions` [atom, 3] in Å.

        Raises:
            UnphysicalError: If the result is not finite, unless `allow_nonfinite` is set.
        """
        check_positions(positions)
        check_bin_counts(positions, self.state.neighbours.cell, self._pbc)
        while not self.run_kernel(compute_forces, np.ascontiguousarray(positions, np.float64)):
            self.prepare_retry()
        if not allow_nonfinite and not np.isfinite(self.state.totals).all():
            raise UnphysicalError(
                "The forces are not finite. "
                f"The closest two atoms are {self.min_distance:.3g} Å apart."
            )

    def compute_member_forces(self, member: int, positions: np.ndarray) -> np.ndarray:
        """Return the forces [atom, 3] in eV/Å of `member`, keeping this evaluator's results.

        `positions` [atom, 3] must be those of the last evaluation.
        """
        other = self.share_neighbours(self._model, member)
        other.evaluate(positions)
        return other.forces

    def share_neighbours(self, model: Model, member: int = 0) -> Self:
        """Return an evaluator of a `member` of this model or of its inner one, on the same list.

        It is valid until this evaluator's list grows or its cell changes.
        """
        other = copy(self)
        other._model, other._member = model, member
        other.state = replace_model(self.state, *_get_packed_member(model, member))
        return other

    @property
    def is_list_stale(self) -> bool:
        """Whether the list needs a search. After `compute_forces`, that means an overflow."""
        return bool(self.state.control[LIST_IS_STALE])

    @property
    def energy(self) -> float:
        """The potential energy in eV, on the scale of the model's labels."""
        return self.isolated_energy + float(self.state.totals[ENERGY])

    @property
    def energies(self) -> np.ndarray:
        """Each atom's contribution [atom] to the energy, in eV."""
        return self._isolated_energies + get_atomic_energies(self.state)

    @property
    def forces(self) -> np.ndarray:
        """The forces [atom, 3] in eV/Å. The next evaluation overwrites this array."""
        return self.state.forces

    @property
    def virial(self) -> np.ndarray:
        """Minus the derivative [6] of the energy with respect to strain, in eV and Voigt order."""
        return self.state.totals[VIRIAL:]

    @property
    def min_distance(self) -> float:
        """The minimum distance between two atoms in Å, at most the cut-off."""
        return float(self.state.totals[MIN_DISTANCE])


def evaluate_frames(
    model: Model,
    frames: Sequence[Atoms],
    *,
    threads: int | None = None,
    member: int = 0,
    allow_nonfinite: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Evaluate one committee member on many structures.

    Args:
        model: The potential.
        frames: The structures, of any sizes.
        threads: The maximum number of threads. None selects the default.
        member: The index of the committee member.
        allow_nonfinite: Give NaN as the energy and all forces of a frame whose positions or results
            are not finite, instead of raising an error.

    Returns:
        The energies [frame] in eV, and the concatenated forces [atom, 3] of all frames in eV/Å.

    Raises:
        InputError: If a position is not finite.
        UnphysicalError: If a result is not finite.
    """
    is_evaluated = np.array(
        [not allow_nonfinite or np.isfinite(atoms.positions).all() for atoms in frames], bool
    )
    energy_parts, force_parts = [np.zeros(0)], [np.zeros((0, 3))]
    gap = model.card.architecture.cutoff + SKIN
    for atoms in _merge_clusters(compress(frames, is_evaluated), gap):
        evaluator = CpuEvaluator(model, atoms, threads=threads, member=member)
        evaluator.evaluate(atoms.positions, allow_nonfinite=allow_nonfinite)
        energy_parts.append(evaluator.energies)
        force_parts.append(evaluator.forces)
    frame_indices = np.repeat(np.arange(len(frames)), [len(atoms) for atoms in frames])
    values = np.full((len(frame_indices), 4), np.nan)  # each atom's energy and force
    values[is_evaluated[frame_indices]] = np.column_stack(
        [np.concatenate(energy_parts), np.concatenate(force_parts)]
    )
    failed_frames = frame_indices[~np.isfinite(values).all(axis=1)]
    values[np.isin(frame_indices, failed_frames)] = np.nan
    return np.bincount(frame_indices, values[:, 0], len(frames)), values[:, 1:].copy()


def _merge_clusters(frames: Iterable[Atoms], gap: float) -> Iterator[Atoms]:
    """Merge consecutive clusters `gap` Å apart: an evaluator costs more than one evaluation."""
    for are_clusters, group in groupby(frames, is_cluster):
        consecutive = list(group)
        if not are_clusters:
            yield from consecutive
            continue
        for start in range(0, len(consecutive), _CLUSTER_BATCH_SIZE):
            yield concatenate_clusters(consecutive[start : start + _CLUSTER_BATCH_SIZE], gap)
