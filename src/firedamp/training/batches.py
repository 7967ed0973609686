"""Packing frames of any formula into batches of one fixed shape, so that JAX compiles once."""

from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import Any, NamedTuple

import numpy as np
from ase import Atoms

from firedamp.dataset.labels import Label
from firedamp.geometry.cluster_pairs import find_cluster_pairs, is_cluster
from firedamp.geometry.neighbours import find_pairs
from firedamp.potential.card import ModelCard
from firedamp.potential.jax.model import PairGraph

_CAPACITY_SAMPLE_SIZE = 1000  # frames


class Batch(NamedTuple):
    """Padded arrays for one step. The atoms are sorted by element."""

    graph: PairGraph
    frame_indices: Any  # [atom]; padding has the index after the last
    forces: Any  # [atom, 3] eV/Å
    energies: Any  # [frame] eV, minus the baseline
    composition: Any  # [frame, element] atom counts; zero for padding


class BatchedDataset:
    """Labels as flat arrays with their neighbour pairs, from which batches are built.

    Attributes:
        energies: [frame] in eV.
        composition: [frame, element] atom counts.
        capacity: A batch's number of atoms of each element, then of pairs, then of frames.
        type_counts: The part of `capacity` that is for atoms.
    """

    def __init__(
        self,
        card: ModelCard,
        labels: Sequence[Label],
        batch_size: int,
        capacity: Sequence[int] | None = None,
    ) -> None:
        """Find the pairs within the cut-off of `card`.

        Args:
            card: The model's elements and cut-off.
            labels: At least one.
            batch_size: The mean number of frames in a batch.
            capacity: That of another data set, to share its compiled code. It grows if one frame
                exceeds it.
        """
        self._padding_vector = [2 * card.architecture.cutoff, 0, 0]
        frames = [label.atoms for label in labels]
        self._type_indices = card.get_atom_types(
            np.concatenate([atoms.numbers for atoms in frames])
        )
        self._forces = np.concatenate([label.forces for label in labels], dtype=np.float32)
        pairs = zip(*_iterate_pairs(frames, card.architecture.cutoff), strict=True)
        self._centre, self._neighbour, self._vectors, self._pair_counts = map(_concatenate, pairs)
        self.energies = np.array([label.energy for label in labels])
        self._atom_counts = np.array([len(atoms) for atoms in frames])
        self.composition = np.zeros((len(frames), len(card.elements)), int)
        frame_indices = np.repeat(np.arange(len(frames)), self._atom_counts)
        np.add.at(self.composition, (frame_indices, self._type_indices), 1)
        self._atom_starts = np.cumsum(self._atom_counts) - self._atom_counts
        self._pair_starts = np.cumsum(self._pair_counts) - self._pair_counts

        # [frame, len(capacity)] what each frame occupies
        self._sizes = np.column_stack([self.composition, self._pair_counts, np.ones(len(labels))])
        size = min(batch_size, len(labels))
        default = size * self._sizes.mean(axis=0) + 0.7 * np.sqrt(size) * self._sizes.std(axis=0)
        default[-1] = 2 * size
        largest = self._sizes.max(axis=0).clip(1)
        required = np.maximum(default if capacity is None else capacity, largest)
        self.capacity: list[int] = np.ceil(required).astype(int).tolist()
        self.type_counts = tuple(self.capacity[:-2])

    def get_isolated_atom_energies(self) -> np.ndarray:
        """Return [element] the lowest energy in eV of a frame with one isolated atom, or NaN."""
        is_isolated = (self._atom_counts == 1) & (self._pair_counts == 0)
        energies = np.where(self.composition[is_isolated], self.energies[is_isolated, None], np.nan)
        return np.fmin.reduce(energies, axis=0, initial=np.nan)

    def iterate_epochs(self, indices: np.ndarray, seed: list[int]) -> Iterator[np.ndarray]:
        """Yield the frame indices of each step without end, shuffling `indices` for each epoch."""
        for epoch in count():
            shuffled = np.random.default_rng([*seed, epoch]).permutation(indices)
            yield from self.partition_indices(shuffled)

    def partition_indices(self, indices: np.ndarray) -> Iterator[np.ndarray]:
        """Yield successive slices of the frame `indices` that each fill a batch."""
        while len(indices):
            occupied = np.cumsum(self._sizes[indices[: self.capacity[-1]]], axis=0)
            frame_count = int((occupied <= self.capacity).all(axis=1).sum())
            yield indices[:frame_count]
            indices = indices[frame_count:]

    def assign_slots(self, indices: np.ndarray) -> np.ndarray:
        """Return the index within their batch of each atom of these frames, in their own order."""
        atoms = concatenate_ranges(self._atom_starts[indices], self._atom_counts[indices])
        type_starts = np.cumsum((0, *self.type_counts[:-1]))
        occupied = concatenate_ranges(type_starts, self.composition[indices].sum(axis=0))
        slots = np.empty(len(atoms), np.int32)
        slots[np.argsort(self._type_indices[atoms], kind="stable")] = occupied
        return slots

    def build_batch(self, indices: np.ndarray, baseline: np.ndarray) -> Batch:
        """Pack these frames, and subtract `baseline` [element] eV per atom in float64."""
        atom_counts, pair_counts = self._atom_counts[indices], self._pair_counts[indices]
        atoms = concatenate_ranges(self._atom_starts[indices], atom_counts)
        pairs = concatenate_ranges(self._pair_starts[indices], pair_counts)
        composition, slots = self.composition[indices], self.assign_slots(indices)
        offsets = np.repeat(np.cumsum(atom_counts) - atom_counts, pair_counts)

        pair_capacity, frame_capacity = self.capacity[-2:]
        frame_indices = np.full(sum(self.type_counts), frame_capacity, np.int32)
        frame_indices[slots] = np.repeat(np.arange(len(indices)), atom_counts)
        forces = np.zeros((len(frame_indices), 3), np.float32)
        forces[slots] = self._forces[atoms]
        graph = PairGraph(
            _pad_array(self._vectors[pairs], pair_capacity, self._padding_vector),
            _pad_array(slots[self._centre[pairs] + offsets], pair_capacity),
            _pad_array(slots[self._neighbour[pairs] + offsets], pair_capacity),
        )
        energies = self.energies[indices] - composition @ baseline
        return Batch(
            graph,
            frame_indices,
            forces,
            _pad_array(energies.astype(np.float32), frame_capacity),
            _pad_array(composition.astype(np.float32), frame_capacity),
        )


def estimate_capacity(card: ModelCard, labels: Sequence[Label], batch_size: int) -> list[int]:
    """Return the `BatchedDataset.capacity` of an evenly spaced sample of `labels`."""
    sample = labels[:: len(labels) // _CAPACITY_SAMPLE_SIZE + 1]
    return BatchedDataset(card, sample, batch_size).capacity


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the concatenation of every `range(start, start + length)`."""
    ends = np.cumsum(lengths)
    return np.arange(ends[-1]) + np.repeat(starts - ends + lengths, lengths)


def _iterate_pairs(frames: Sequence[Atoms], cutoff: float) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield centres, neighbours, vectors and each frame's pair count, for groups of frames."""
    for are_clusters, group in groupby(frames, is_cluster):
        if are_clusters:
            yield find_cluster_pairs(list(group), cutoff)
        else:
            pair_lists = (find_pairs(atoms, cutoff) for atoms in group)
            yield from ((*pairs, np.array([len(pairs.centre)])) for pairs in pair_lists)


def _concatenate(parts: Sequence[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)  # avoids a copy of gigabytes


def _pad_array(array: np.ndarray, length: int, fill_value: Any = 0) -> np.ndarray:
    padded = np.full((length, *array.shape[1:]), fill_value, array.dtype)
    padded[: len(array)] = array
    return padded
