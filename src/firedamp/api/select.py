"""`firedamp select`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import PathLike, check_new_file, to_paths
from firedamp.dataset.defaults import (
    DEFAULT_CLUSTER_CUTOFF,
    DEFAULT_SELECTION_METHOD,
    SelectionMethod,
)
from firedamp.md.defaults import DEFAULT_SEED
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback, TaskProgress, ignore_progress


@dataclass(frozen=True)
class Selected:
    """The return value of `select`.

    Attributes:
        path: The file of clusters.
        frames: The number of frames that were read.
        candidates: The number of clusters that were extracted, by class.
        chosen: The number that were written, by class.
        too_large: The number of clusters with more than `max_atoms` atoms.
        notes: Warnings.
    """

    path: Path
    frames: int
    candidates: dict[str, int]
    chosen: dict[str, int]
    too_large: int
    notes: list[str]


@document_parameters
def select(
    trajectory: Annotated[
        Sequence[PathLike] | PathLike, "Trajectory files or run directories, each a run of its own."
    ],
    *,
    out: Annotated[PathLike, "The extended XYZ file to write."],
    elements: Annotated[str | None, "The element of each atom type, such as C,H,O."] = None,
    cell: Annotated[str | None, "In Å, for files without one: 37.6, or 20,20,30."] = None,
    cutoff: Annotated[
        float, "In Å: molecules this near to an atom make up its cluster."
    ] = DEFAULT_CLUSTER_CUTOFF,
    per_class: Annotated[int, "How many K-Means groups to make in each class."] = 100,
    per_group: Annotated[int, "How many clusters to draw from each group."] = 1,
    max_atoms: Annotated[int, "Leave out larger clusters."] = 30,
    method: Annotated[
        SelectionMethod, "random: one class of all, and no groups."
    ] = DEFAULT_SELECTION_METHOD,
    skip: Annotated[
        Sequence[PathLike] | PathLike | None, "A data set whose clusters to leave out; repeatable."
    ] = None,
    seed: Annotated[int, "Fixes the selection."] = DEFAULT_SEED,
    progress: ProgressCallback = None,
) -> Selected:
    """Cut a cluster of whole molecules around every atom, and keep a diverse few.

    Args:
        progress: Called with a `TaskProgress` as the work advances.

    Returns:
        The path of the clusters, and their numbers by class.

    Raises:
        InputError: An argument or a file cannot be used, or there is no new cluster.
    """
    import numpy as np

    from firedamp.dataset.diversity import SpectrumSet
    from firedamp.dataset.label_store import check_xyz_name, write_frames
    from firedamp.dataset.selection import ClusterSelector, SelectionConfig
    from firedamp.io.trajectories import Trajectory
    from firedamp.simulation.structure_stream import iterate_structures

    path = Path(out).expanduser()
    check_xyz_name(path)
    check_new_file(path)
    config = SelectionConfig.from_options(
        cutoff=cutoff, max_atoms=max_atoms, per_class=per_class, per_group=per_group, method=method
    )
    if seed < 0:
        raise InputError(f"`seed` cannot be negative, as {seed} is.")
    excluded = SpectrumSet()
    if skip:
        from firedamp.dataset.labels import read_dataset_structures

        excluded = SpectrumSet(
            frame for file in to_paths(skip) for frame in read_dataset_structures(file)
        )
    runs = [Trajectory([source], elements=elements, cell=cell) for source in to_paths(trajectory)]
    selector = ClusterSelector(config, np.random.default_rng(seed))
    for index, run in enumerate(runs):
        for frame in iterate_structures(run):
            selector.add_frame(frame)
            fraction = (index + run.fraction_read) / len(runs)
            (progress or ignore_progress)(
                TaskProgress("Cutting clusters", fraction, f"{selector.frame_count:,} frames")
            )
    clusters = selector.select_clusters(excluded)
    if not clusters:
        raise InputError(
            "The data set already holds every cluster."
            if selector.candidate_counts
            else f"No cluster has {max_atoms} atoms or fewer. Raise `max_atoms`, or lower `cutoff`."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_frames(path, clusters)
    chosen = dict(Counter(cluster.info["class"] for cluster in clusters))
    notes = [note for run in runs for note in run.notes]
    return Selected(
        path,
        selector.frame_count,
        selector.candidate_counts,
        chosen,
        selector.oversized_count,
        notes,
    )
