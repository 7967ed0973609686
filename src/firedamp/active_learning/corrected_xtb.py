"""A second teacher for large molecules: GFN1-xTB plus a learnt correction.

Few DFT labels hold a large molecule, and a network cannot infer conjugation or ring strain from
those alone. Tight binding has both, and what it lacks is smooth and local. Its errors are nearly
independent of the teacher network's, so their weighted mean is better than either.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ase import Atoms

from firedamp.chemistry.bond_criteria import CLUSTER_BOND_RATIO
from firedamp.chemistry.fragments import find_fragments
from firedamp.dataset.labels import Label, compute_geometry_keys
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.evaluator import evaluate_frames
from firedamp.potential.model import Model
from firedamp.training.config import TrainingConfig
from firedamp.training.training_loop import TrainingLoop
from firedamp.utils.errors import CalculationError, InputError

_METHOD = "GFN1-xTB"  # its forces on organic molecules are closer to DFT's than GFN2-xTB's
_MAX_UNPAIRED_ELECTRONS = 0.5  # beyond a radical's one; xTB has no spin polarisation
_MAX_FORCE = 12.0  # eV/Å; xTB's repulsive wall is too far from DFT's
# The weight of corrected xTB against the teacher network, by the heavy atoms in a molecule.
_HEAVY_ATOM_COUNTS, _WEIGHTS = (3, 4, 6, 10), (0.0, 0.45, 0.65, 0.85)
_REPEATS_PER_WEIGHT = 14  # of a training label, beyond its first copy


class _Region(NamedTuple):
    """The atoms of a cluster that get a correction."""

    label_index: int
    atom_indices: list[int]
    weight: float
    baseline: Label


def train_correction(
    card: ModelCard,
    labels: Sequence[Label],
    parent: Member,
    config: TrainingConfig,
    directory: Path,
    max_seconds: float,
) -> Model:
    """Fit one network to the differences between `labels` and xTB, favouring large molecules.

    Args:
        card: The elements, the architecture and the level of `labels`.
        labels: Those outside xTB's range are skipped.
        parent: The weights to start from. A potential's are better than random ones.
        config: The hyperparameters.
        directory: For the checkpoint.
        max_seconds: The schedule is compressed into fewer steps to end within this time.
    """
    keys, differences = compute_geometry_keys([label.atoms for label in labels]), []
    card = card.model_copy(update={"level": f"{card.level} minus {_METHOD}"})
    for label in dict(zip(keys, labels, strict=True)).values():
        heavy_atom_count = _find_largest_molecule(label.atoms)[1]
        if heavy_atom_count > 1 and (baseline := _compute_baseline(label.atoms)):
            energy, forces = label.energy - baseline.energy, label.forces - baseline.forces
            repeat_count = 1 + round(_REPEATS_PER_WEIGHT * _get_weight(heavy_atom_count))
            differences += [Label(label.atoms, energy, forces, card.level)] * repeat_count
    if not differences:
        raise InputError(
            "No label has a molecule of two or more heavy atoms that xTB can describe. "
            "Remove [distillation.xtb]."
        )
    loop = TrainingLoop(card, differences, [], config, directory, [parent])
    return Model(card, loop.train_members([0], max_seconds=max_seconds)[0])


def blend_corrected_xtb(
    correction: Model, predict: Callable[[list[Atoms]], list[Label]], clusters: list[Atoms]
) -> list[Label]:
    """Return `predict(clusters)`, with those that hold a large molecule moved towards xTB.

    If a cluster is outside xTB's range, as one with O2 is, only its largest molecule is corrected.
    """
    labels = predict(clusters)
    regions = [r for index, atoms in enumerate(clusters) if (r := _find_region(index, atoms))]
    if not regions:
        return labels
    partial_regions = [r for r in regions if len(r.atom_indices) < len(clusters[r.label_index])]
    partial_labels = predict([region.baseline.atoms for region in partial_regions])
    by_index = dict(zip((r.label_index for r in partial_regions), partial_labels, strict=True))
    frames = [region.baseline.atoms for region in regions]
    energies, all_forces = evaluate_frames(correction, frames, threads=1)
    by_frame = np.split(all_forces, np.cumsum([len(frame) for frame in frames])[:-1])
    for (index, atom_indices, weight, baseline), energy, forces in zip(
        regions, energies, by_frame, strict=True
    ):
        label = labels[index]
        replaced, blended_forces = by_index.get(index, label), label.forces.copy()
        blended_forces[atom_indices] += weight * (baseline.forces + forces - replaced.forces)
        blended_energy = label.energy + weight * (baseline.energy + energy - replaced.energy)
        labels[index] = replace(label, energy=float(blended_energy), forces=blended_forces)
    return labels


def _get_weight(heavy_atom_count: int) -> float:
    return float(np.interp(heavy_atom_count, _HEAVY_ATOM_COUNTS, _WEIGHTS))


def _find_largest_molecule(cluster: Atoms) -> tuple[list[int], int]:
    """Return the atom indices of the molecule with the most heavy atoms, and their number."""
    molecules = map(list, find_fragments(cluster, CLUSTER_BOND_RATIO))
    sized = ((indices, int((cluster.numbers[indices] > 1).sum())) for indices in molecules)
    return max(sized, key=lambda item: item[1])


def _find_region(label_index: int, cluster: Atoms) -> _Region | None:
    molecule, heavy_atom_count = _find_largest_molecule(cluster)
    if weight := _get_weight(heavy_atom_count):
        for indices in dict.fromkeys([tuple(range(len(cluster))), tuple(molecule)]):
            if baseline := _compute_baseline(cluster[list(indices)]):
                return _Region(label_index, list(indices), weight, baseline)
    return None


def _compute_baseline(atoms: Atoms) -> Label | None:
    """Return xTB's label, or None for a structure outside the range in which it is reliable."""
    from firedamp.labelling.xtb import TightBindingEvaluator

    if atoms.pbc.any():
        return None
    evaluator = TightBindingEvaluator(atoms, _METHOD)
    try:
        energy, forces = evaluator.evaluate(atoms.positions)
    except CalculationError:
        return None
    unpaired_count = evaluator.count_unpaired_electrons() - atoms.numbers.sum() % 2
    if unpaired_count > _MAX_UNPAIRED_ELECTRONS or np.abs(forces).max() > _MAX_FORCE:
        return None
    return Label(atoms, energy, forces, _METHOD)
