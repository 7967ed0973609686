"""Evaluation of a model on the GPU, for a batch of boxes with equal atom counts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import triton
import triton.language as tl
from ase import Atoms

from firedamp.backends.cuda.device import (
    BufferLayout,
    Copy,
    Device,
    DeviceArray,
    GpuMemoryError,
    Launch,
    allocate_arrays,
    get_layout_bytes,
    split_buffer,
    to_device,
)
from firedamp.backends.cuda.triton_helpers import await_inputs
from firedamp.backends.jit import round_up
from firedamp.geometry.cells import check_positions
from firedamp.geometry.gpu.neighbours import (
    ROWS,
    GpuNeighbourList,
    assign_to_bins,
    clear_bins,
    compute_bin_layout,
    get_search_layout,
)
from firedamp.potential.gpu.gates import gates_kernel, search_kernel
from firedamp.potential.gpu.moments import gradients_kernel, moments_kernel
from firedamp.potential.gpu.network import WARPS, NetworkTiles, network_kernel
from firedamp.potential.gpu.packing import KernelShapes, upload_model
from firedamp.potential.gpu.pairs import FORCE_SCALE, KernelBuffers
from firedamp.potential.model import Model

ATOM_BLOCK = tl.constexpr(128)  # atoms of one box per program, in the kernels that read no pairs
ATOM_BLOCK_WARPS = 4
_INITIAL_PAIR_CAPACITY, _INITIAL_BIN_CAPACITY = 32, 16
_LARGE_TILE_MIN_ATOMS = 6_000  # from this count, tiles of twice the height still fill the GPU


class GpuEvaluation(NamedTuple):
    """Results for each box and atom.

    Attributes:
        energies: [box, atom] in eV, relative to isolated atoms.
        forces: [box, atom, 3] in eV/Å.
        virials: [box, atom, 6] in eV and Voigt order.
    """

    energies: np.ndarray
    forces: np.ndarray
    virials: np.ndarray


@triton.jit
def get_atom_block(atoms_per_box: tl.tensor) -> tuple:
    """Return this program's box index, its global atom indices, and the mask of valid ones."""
    box, index = tl.program_id(1), tl.program_id(0) * ATOM_BLOCK + tl.arange(0, ATOM_BLOCK)
    return box, box.to(tl.int64) * atoms_per_box + index, index < atoms_per_box


@triton.jit
def load_vectors(array: tl.tensor, atom: tl.tensor, mask: tl.tensor) -> tuple:
    """Return x, y and z of the rows `atom` of `array` [atom, 3]; zero outside `mask`."""
    x = array + 3 * atom
    return tl.load(x, mask, 0.0), tl.load(x + 1, mask, 0.0), tl.load(x + 2, mask, 0.0)


@triton.jit
def store_vectors(array: tl.tensor, atom: tl.tensor, mask: tl.tensor, components: tl.tuple) -> None:
    """Store three `components` in the rows `atom` of `array` [atom, 3], within `mask`."""
    for axis in tl.static_range(3):
        tl.store(array + 3 * atom + axis, components[axis], mask)


@triton.jit
def collect_forces(
    neighbours: GpuNeighbourList, buffers: KernelBuffers, atom: tl.tensor, mask: tl.tensor
) -> tuple:
    """Return x, y and z of the forces in eV/Å as float64, and reset the sums and the bins."""
    sums, forces = buffers.force_sums + 4 * atom, ()
    is_nonfinite = tl.load(sums + 3, mask, 0) != 0
    for axis in tl.static_range(3):
        force = tl.load(sums + axis, mask, 0).to(tl.float64) * (1 / FORCE_SCALE)
        forces += (tl.where(is_nonfinite, float("nan"), force),)
    clear_bins(neighbours, atom, mask)
    for index in tl.static_range(4):
        tl.store(sums + index, 0, mask)
    return forces


@triton.jit
def _binning_kernel(
    neighbours: GpuNeighbourList,
    positions: tl.tensor,
    element_count: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    box, atom, mask = get_atom_block(neighbours.atoms_per_box)
    await_inputs(tiling)
    assign_to_bins(neighbours, box, atom, mask, load_vectors(positions, atom, mask), element_count)


@triton.jit
def _collection_kernel(
    neighbours: GpuNeighbourList, buffers: KernelBuffers, forces: tl.tensor, tiling: tl.constexpr
) -> None:
    _, atom, mask = get_atom_block(neighbours.atoms_per_box)
    await_inputs(tiling)
    store_vectors(forces, atom, mask, collect_forces(neighbours, buffers, atom, mask))


class GpuEvaluator:
    """Energies, forces and virials of a batch of boxes.

    Args:
        device: The GPU.
        model: The potential. All members are uploaded.
        boxes: Give the elements and cells, which are fixed. All have the same atom count.
        search_radius: The range of the pair search in Å, if that exceeds the cut-off.
    """

    def __init__(
        self, device: Device, model: Model, boxes: Sequence[Atoms], search_radius: float = 0.0
    ) -> None:
        self.device, self.element_count = device, len(model.card.elements)
        self.grid = triton.cdiv(len(boxes[0]), ATOM_BLOCK.value), len(boxes)
        self._members = [upload_model(device, model.card, member) for member in model.members]
        atom_types = np.concatenate([model.card.get_atom_types(box.numbers) for box in boxes])
        geometry, offsets, bins_per_box = compute_bin_layout(
            boxes, max(search_radius, model.card.architecture.cutoff)
        )
        self._tile_height = 16 if len(atom_types) < _LARGE_TILE_MIN_ATOMS else 32
        self._tiles = NetworkTiles(
            *(to_device(device, a, "i4") for a in _group_into_tiles(atom_types, self._tile_height))
        )
        self._sizes: dict[str, Any] = {
            "atom_count": len(atom_types),
            "atoms_per_box": len(boxes[0]),
            "bins_per_box": bins_per_box,
            "bin_count": bins_per_box * len(boxes),
            "stencil_size": offsets.shape[1],
        }
        self._constant_arrays: dict[str, Any] = {
            "atom_types": to_device(device, atom_types, "i4"),
            "geometry": to_device(device, geometry, "f8"),
            "offsets": to_device(device, offsets, "i4"),
        }
        layout = {
            "positions": ((len(boxes), len(boxes[0]), 3), "f8"),
            "forces": ((len(model.members), len(boxes), len(boxes[0]), 3), "f8"),
            "required_capacity": ((2,), "i4"),
        }
        self._host = split_buffer(device.allocate_pinned(get_layout_bytes(layout)), layout)
        self._allocate_buffers(_INITIAL_PAIR_CAPACITY, _INITIAL_BIN_CAPACITY)

    def grow_capacity(self, required_capacity: np.ndarray) -> None:
        """Reallocate for `required_capacity` (pairs, bin entries); old launches become invalid."""
        pair_capacity, bin_capacity = np.maximum(
            1.2 * required_capacity, (self.neighbours.pair_capacity, self.neighbours.bin_capacity)
        )
        del self.neighbours, self.buffers, self._positions, self._forces
        self._allocate_buffers(round_up(int(pair_capacity), ROWS.value), int(bin_capacity))

    def build_launches(
        self, required_capacity: DeviceArray, *, with_virial: bool, member: int = 0
    ) -> list[Launch]:
        """Return the launches that belong between `assign_to_bins` and `collect_forces`.

        Args:
            required_capacity: Receives the capacities that the search needs, if it overflows.
            with_virial: Whether to compute the virials.
            member: The index of the committee member.
        """
        (shapes, weights), tiling = self._members[member], self.device.tiling
        neighbours = self.neighbours._replace(required_capacity=required_capacity)
        grid, forward_arguments = self.pair_grid, (neighbours, weights, self.buffers)
        backward_arguments = *forward_arguments, int(with_virial), shapes, tiling
        network_arguments = self._tiles, weights, self.buffers, self._tile_height, shapes, tiling
        return [
            Launch(search_kernel, grid, (*forward_arguments, shapes, tiling)),
            Launch(moments_kernel, grid, (*forward_arguments, shapes, tiling)),
            Launch(network_kernel, self._tiles.type_indices.shape, network_arguments, WARPS),
            Launch(gradients_kernel, grid, backward_arguments),
            *[Launch(gates_kernel, grid, backward_arguments)] * bool(shapes.gate_count),
        ]

    @property
    def pair_grid(self) -> tuple[int]:
        """The launch grid of the kernels that loop over each atom's pairs."""
        return (triton.cdiv(self.neighbours.atom_count, self.device.tiling.atoms),)

    def submit_evaluation(self, positions: np.ndarray, members: range) -> Callable[[], np.ndarray]:
        """Start an asynchronous force evaluation.

        Args:
            positions: [box, atom, 3] in Å, in pinned memory. The device reads them when it has
                finished all earlier work.
            members: The indices of the committee members.

        Returns:
            A function that waits for the forces [member, box, atom, 3] in eV/Å. The next evaluation
            overwrites them.
        """
        key = positions.ctypes.data, members
        if key not in self._evaluations:
            self._evaluations[key] = self.device.record(self._build_commands(positions, members))
        wait = self._evaluations[key]()

        def wait_for_forces() -> np.ndarray:
            wait()
            if self._host["required_capacity"].any():
                self.grow_capacity(self._host["required_capacity"])
                return self.submit_evaluation(positions, members)()
            return self._host["forces"][members.start : members.stop]

        return wait_for_forces

    def evaluate(self, positions: np.ndarray) -> GpuEvaluation:
        """Evaluate the first member at `positions` [box, atom, 3] in Å."""
        check_positions(positions.reshape(-1, 3))
        self._host["positions"][...], shape = positions, positions.shape[:2]
        forces = self.submit_evaluation(self._host["positions"], range(1))()[0].copy()
        energies, virials = map(self.device.download, (self.buffers.energies, self.buffers.virials))
        return GpuEvaluation(energies.reshape(shape), forces, virials[:, :6].reshape(*shape, 6))

    def _build_commands(self, positions: np.ndarray, members: range) -> list[Launch | Copy]:
        neighbours, tiling = self.neighbours, self.device.tiling
        binning_arguments = neighbours, self._positions, self.element_count, tiling
        collection_arguments = neighbours, self.buffers, self._forces, tiling
        commands: list[Launch | Copy] = [Copy(positions, self._positions)]
        for member in members:
            commands += [
                Launch(_binning_kernel, self.grid, binning_arguments, ATOM_BLOCK_WARPS),
                *self.build_launches(
                    neighbours.required_capacity, with_virial=member == 0, member=member
                ),
                Launch(_collection_kernel, self.grid, collection_arguments, ATOM_BLOCK_WARPS),
                Copy(self._forces, self._host["forces"][member]),
            ]
        return [*commands, Copy(neighbours.required_capacity, self._host["required_capacity"])]

    def _allocate_buffers(self, pair_capacity: int, bin_capacity: int) -> None:
        self._evaluations: dict = {}
        atom_count, shapes = self._sizes["atom_count"], [shapes for shapes, _ in self._members]
        search_buffers = get_search_layout(
            atom_count, self._sizes["bin_count"], bin_capacity, pair_capacity
        )
        layout = {
            **search_buffers,
            **_get_buffer_layout(atom_count, pair_capacity, shapes),
            "required_capacity": ((2,), "i4"),
        }
        layout |= {"positions": ((atom_count, 3), "f8"), "forces": ((atom_count, 3), "f8")}
        check_memory(self.device, get_layout_bytes(layout), atom_count)
        arrays = allocate_arrays(self.device, layout)
        self._positions, self._forces = arrays.pop("positions"), arrays.pop("forces")
        self.buffers = KernelBuffers(*map(arrays.pop, KernelBuffers._fields))
        # The pairs are sorted before any moment is stored, so the two can share memory.
        self.neighbours = GpuNeighbourList(
            **self._sizes,
            **self._constant_arrays,
            **arrays,
            pair_capacity=pair_capacity,
            bin_capacity=bin_capacity,
            unsorted_pairs=self.buffers.records,
        )


def check_memory(device: Device, required_bytes: int, atom_count: int) -> None:
    """Raise `GpuMemoryError` unless `device` has `required_bytes` free for `atom_count` atoms."""
    if required_bytes > (free_bytes := device.get_free_bytes()):
        raise GpuMemoryError(
            f"{atom_count:,} atoms need another {required_bytes / 1e9:.3g} GB on the "
            f"{device.name}, which has {free_bytes / 1e9:.3g} GB free. "
            'Use fewer atoms, or `device="cpu"`.'
        )


def _get_buffer_layout(
    atom_count: int, pair_capacity: int, members: Sequence[KernelShapes]
) -> BufferLayout:
    pitch, shapes = max(shapes.record_pitch for shapes in members), members[0]
    return {
        "records": ((atom_count, max(pitch, 4 * pair_capacity)), "f4"),
        "gates": ((atom_count, shapes.gate_count), "f4"),
        "gate_gradients": ((atom_count, shapes.gate_count), "i4"),
        "gate_derivatives": ((atom_count, sum(shapes.gate_layers[1:-1])), "f4"),
        "force_sums": ((atom_count, 4), "i8"),
        "energies": ((atom_count,), "f4"),
        "virials": ((atom_count, 8), "f4"),
    }


def _group_into_tiles(atom_types: np.ndarray, height: int) -> tuple[np.ndarray, np.ndarray]:
    groups = [np.flatnonzero(atom_types == type_index) for type_index in np.unique(atom_types)]
    padded = [np.pad(group, (0, -len(group) % height), constant_values=-1) for group in groups]
    atom_indices = np.concatenate(padded).reshape(-1, height)
    return atom_types[atom_indices[:, 0]], atom_indices
