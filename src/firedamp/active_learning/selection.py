"""Selecting the clusters that a round labels."""

from functools import partial

import numpy as np
from ase import Atoms

from firedamp.active_learning.campaign_state import RoundRecord
from firedamp.active_learning.candidate_selection import (
    remove_held_out,
    select_by_deviation,
    select_deepest_holes,
    select_reaction_path_samples,
)
from firedamp.active_learning.context import CampaignContext, read_clusters
from firedamp.active_learning.generation import generate_round_clusters
from firedamp.active_learning.sampling import TrajectorySampler
from firedamp.dataset.close_contacts import build_atoms_and_dimers, generate_close_contacts
from firedamp.dataset.diversity import SpectrumSet, select_diverse_clusters
from firedamp.dataset.selection import ClusterSelector, SelectionConfig

_MAX_DIMER_FRACTION, _MAX_POINTS_PER_DIMER = 0.15, 24
_MIN_CLASS_COUNT = 5  # assumed when sizing the reservoir of each class


def select_round_clusters(
    context: CampaignContext, sampler: TrajectorySampler, index: int
) -> list[Atoms]:
    """Return the clusters for round `index`, in the order in which to label them.

    The first round on a level of theory selects from the sampled trajectories, and later ones by
    model deviation. Later rounds of pre-training take half from each.
    """
    current, settings = context.record.rounds[index], context.settings
    exploration, is_first = settings.exploration, context.is_first_of_level(index)
    if current.pretraining:
        count = settings.pretraining.labels
    else:
        count = settings.selection.labels if is_first else exploration.labels
        count = min(count, context.remaining_labels)
    compressed_count = round(exploration.crowded * count)
    rng = np.random.default_rng(context.config.derive_seed("choose", index))
    candidates = []
    if index:
        candidates = read_clusters(context.get_round_path(index - 1, "candidates.extxyz"))
    known = SpectrumSet(label.atoms for label in context.collect_labels(index))

    basics = _build_atoms_and_dimers(context, count * bool(compressed_count)) if is_first else []
    basics = select_diverse_clusters(basics, len(basics), known, rng)
    holes = select_deepest_holes(candidates, compressed_count // 2, known, rng)
    path_count = round(exploration.encounters * count)
    path_samples = select_reaction_path_samples(candidates, path_count, known, rng)
    generated = [] if current.pretraining else generate_round_clusters(context, index, count)
    generated = select_diverse_clusters(generated, len(generated), known, rng)

    from_md: list[Atoms] = []
    md_count = count - len(basics) - compressed_count - len(path_samples) - len(generated)
    if not is_first:
        threshold, max_deviation = exploration.window
        deviation_count = md_count // 2 if current.pretraining else md_count
        from_md, threshold = select_by_deviation(
            candidates, deviation_count, threshold, exploration.min_deviation, known, rng
        )
        current.window = threshold, None if current.pretraining else max_deviation
    if is_first or current.pretraining:
        from_md += _select_from_samples(
            context, sampler, current, md_count - len(from_md), known, rng
        )
    compressed = generate_close_contacts(from_md, compressed_count - len(holes), rng)
    others = from_md + path_samples + holes + compressed + generated
    others = remove_held_out(others, settings.selection.held_out)
    # Shuffled, since the budget may end the round early.
    clusters = basics + [others[position] for position in rng.permutation(len(others))]
    return clusters if current.pretraining else clusters[: context.remaining_labels]


def _build_atoms_and_dimers(context: CampaignContext, label_count: int) -> list[Atoms]:
    elements = context.config.card.elements
    dimer_count = len(elements) * (len(elements) + 1) // 2
    point_count = int(_MAX_DIMER_FRACTION * label_count / dimer_count)
    return build_atoms_and_dimers(elements, min(point_count, _MAX_POINTS_PER_DIMER))


def _select_from_samples(
    context: CampaignContext,
    sampler: TrajectorySampler,
    current: RoundRecord,
    count: int,
    known: SpectrumSet,
    rng: np.random.Generator,
) -> list[Atoms]:
    settings = context.settings.selection
    per_class = None if current.pretraining else settings.per_class
    if count <= 0 and not per_class:
        return []
    progress = partial(context.report_progress, f"{current.name}: sampling by {sampler.method}")
    frames = sampler.sample_frames(context.directory / "samples", context.executor, progress)
    context.report_progress(f"{current.name}: choosing clusters")
    class_count = _MIN_CLASS_COUNT if settings.method == "classes" else 1
    selection = SelectionConfig(
        cutoff=settings.cutoff,
        max_atoms=context.config.max_atoms * (1 + current.pretraining),  # xTB is cheap
        per_class=per_class or min(count // class_count + 1, 10**6),
        per_group=1,
        method=settings.method,
    )
    selector = ClusterSelector(selection, rng)
    for frame in frames:
        selector.add_frame(frame)
    return selector.select_clusters(known, None if per_class else count)
