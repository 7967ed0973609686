"""Running the geometry sources as tasks, with one file per task so that a stop loses little."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from ase import Atoms
from rdkit import rdBase

from firedamp.active_learning.candidate_selection import draw_without_replacement, remove_held_out
from firedamp.active_learning.context import CampaignContext, read_clusters
from firedamp.active_learning.geometry_sources.inputs import SourceInputs
from firedamp.active_learning.geometry_sources.registry import GEOMETRY_SOURCES
from firedamp.chemistry.bond_criteria import MIN_TRAINING_RATIO
from firedamp.dataset.close_contacts import compute_min_distance_ratio
from firedamp.dataset.labels import Label
from firedamp.io.extxyz_writer import format_extxyz_frame
from firedamp.potential.committee import evaluate_committee
from firedamp.potential.model import Model
from firedamp.utils.atomic_io import replace_atomically

_MIN_DISTANCE_RATIO = 0.9 * MIN_TRAINING_RATIO  # a partial relaxation may go slightly below that
_MIN_LABELLED_SAMPLE_SIZE = 1000  # clusters for each task
_DEVIATION_WEIGHT_RANGE = 0.02, 0.3  # eV/Å


@dataclass(frozen=True)
class GenerationTask:
    """A call of one geometry source, which a worker can run."""

    source: str
    number: int  # among the tasks of its source
    count: int
    inputs: SourceInputs
    held_out: Sequence[str]  # Hill formulas

    @property
    def file_name(self) -> str:
        """The name of the file for its result."""
        return f"{self.source}-{self.number}.extxyz"

    def generate_clusters(self, candidates_per_cluster: int = 1) -> list[Atoms]:
        """Return up to `count` clusters; from more candidates, in proportion to their deviation."""
        rng = np.random.default_rng([self.inputs.md_config.seed, 1])
        sample = GEOMETRY_SOURCES[self.source].sample
        with rdBase.BlockLogs():  # RDKit warns about every H atom in a mixture
            clusters = sample(self.inputs, candidates_per_cluster * self.count, rng)
        clusters = [
            cluster
            for cluster in clusters
            if compute_min_distance_ratio(cluster) > _MIN_DISTANCE_RATIO
        ]
        clusters = remove_held_out(clusters, self.held_out)
        if len(clusters) <= self.count:
            return clusters
        weights = np.ones(len(clusters))
        if (model := self.inputs.model) is not None:
            _, deviations = evaluate_committee(model, clusters, threads=1, allow_nonfinite=True)
            means = np.nan_to_num([deviation.mean() for deviation in deviations], nan=np.inf)
            weights = means.clip(*_DEVIATION_WEIGHT_RANGE)
        return draw_without_replacement(clusters, weights, self.count, rng)


def plan_generation(
    context: CampaignContext,
    name: str,
    counts: Mapping[str, int],
    model: Model | None,
    labels: Sequence[Label],
    *,
    max_atoms: int,
    use_xtb: bool = False,
    time_fs: float = 0.0,
    deadline: float = np.inf,
) -> list[GenerationTask]:
    """Split the work into tasks, in an order that keeps the sources' proportions at any time.

    Args:
        context: The campaign.
        name: The stage, from which the seeds are derived.
        counts: The number of clusters from each source.
        model: The committee. Without one, the sources that need it are skipped.
        labels: Training labels, whose clusters some sources start from.
        max_atoms: In a cluster.
        use_xtb: Whether stationary points and collisions are computed with xTB.
        time_fs: The length of each MD run.
        deadline: By `time.time`. An MD run ends there, and no later task starts.
    """
    config, scheduled = context.config, []
    clusters = [label.atoms for label in labels if len(label.atoms) <= max_atoms]
    clusters = [atoms for atoms in clusters if not atoms.pbc.any()]
    species = tuple(sorted({species.smiles for run in config.runs for species in run.mixture}))
    for source, count in counts.items():
        if count <= 0 or (model is None and GEOMETRY_SOURCES[source].needs_model):
            continue
        task_count = math.ceil(count / GEOMETRY_SOURCES[source].max_task_size)
        if source == "dynamics":  # equally many for each run
            task_count = min(math.ceil(task_count / len(config.runs)) * len(config.runs), count)
        for number in range(task_count):
            size = (count + number) // task_count
            seed = config.derive_seed(name, source, number)
            order = np.random.default_rng(seed).permutation(len(clusters))
            run = config.runs[number % len(config.runs)]
            inputs = SourceInputs(
                model=model,
                use_xtb=use_xtb,
                elements=config.card.elements,
                species=species,
                max_atoms=max_atoms,
                labelled=[clusters[i] for i in order[: max(size, _MIN_LABELLED_SAMPLE_SIZE)]],
                run=run,
                md_config=config.build_md_config(run, seed),
                time_fs=time_fs,
                deadline=deadline,
            )
            task = GenerationTask(source, number, size, inputs, context.settings.selection.held_out)
            scheduled.append((number / task_count, task))
    return [task for _, task in sorted(scheduled, key=lambda item: item[0])]


def run_generation(
    context: CampaignContext,
    stage: str,
    directory: Path,
    tasks: Sequence[GenerationTask],
    encode_result: Callable[[GenerationTask], bytes],
) -> None:
    """Write `encode_result(task)` into `directory` for each task that has no file there yet."""
    pending = [task for task in tasks if not (directory / task.file_name).exists()]
    calls = [partial(_run_before_deadline, encode_result, task) for task in pending]
    for index, content in context.iterate_results(stage, calls):
        if content is not None:
            with replace_atomically(directory / pending[index].file_name) as temporary_path:
                temporary_path.write_bytes(content)


def generate_round_clusters(context: CampaignContext, index: int, label_count: int) -> list[Atoms]:
    """Return the clusters that `[generation]` asks for, among `label_count` of round `index`."""
    settings, name = context.settings.generation, context.record.rounds[index].name
    counts = {source: round(f * label_count) for source, f in settings.get_fractions().items()}
    if max(counts.values()) <= 0:
        return []
    labels = context.collect_labels(index) or (context.collect_labels(index - 1) if index else [])
    tasks = plan_generation(
        context,
        name,
        counts,
        context.load_round_model(index - 1),
        labels,
        max_atoms=context.config.max_atoms,
        use_xtb=settings.potential == "xtb",
    )
    directory = context.directory / f"{name}/generated"
    run_generation(context, f"{name}: generating geometries", directory, tasks, _encode_clusters)
    return [c for task in tasks for c in read_clusters(directory / task.file_name)[: task.count]]


def _run_before_deadline(
    encode_result: Callable[[GenerationTask], bytes], task: GenerationTask
) -> bytes | None:
    return encode_result(task) if time.time() < task.inputs.deadline else None


def _encode_clusters(task: GenerationTask) -> bytes:
    clusters = task.generate_clusters(GEOMETRY_SOURCES[task.source].candidates_per_label)
    return b"".join(format_extxyz_frame(cluster, cluster.info) for cluster in clusters)
