"""`firedamp label`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import ClusterOption, PathLike, QueueOption, WorkersOption, to_paths
from firedamp.labelling.defaults import (
    DEFAULT_BACKEND,
    DEFAULT_BASIS,
    DEFAULT_FUNCTIONAL,
    DEFAULT_SPIN,
    SpinMode,
)
from firedamp.labelling.registry import BackendName
from firedamp.parallel.defaults import DEFAULT_CLUSTER
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback, ignore_progress
from firedamp.utils.signals import raise_on_stop_signal

if TYPE_CHECKING:
    from firedamp.active_learning.label_runner import Labelled


@document_parameters
def label(
    clusters: Annotated[Sequence[PathLike] | PathLike, "Structure files, such as extended XYZ."],
    *,
    out: Annotated[PathLike, "The extended XYZ file to write, or to resume."],
    backend: Annotated[BackendName, "The program to use."] = DEFAULT_BACKEND,
    functional: Annotated[
        str, "Any of PySCF's or Gaussian's. MN15 is the fast one."
    ] = DEFAULT_FUNCTIONAL,
    basis: Annotated[str, "Any of PySCF's or Gaussian's."] = DEFAULT_BASIS,
    spin: Annotated[
        SpinMode, "Search for the lowest state, or follow the paper's rule."
    ] = DEFAULT_SPIN,
    calculator: Annotated[
        str | object | None, "Use an ASE calculator instead, such as ase.calculators.emt:EMT."
    ] = None,
    level: Annotated[str | None, "The level of theory to record for `calculator`."] = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = DEFAULT_CLUSTER,
    queue: QueueOption = None,
    progress: ProgressCallback = None,
) -> "Labelled":
    """Compute reference energies and forces. After a stop, the same command resumes.

    `calculator` may also be an ASE calculator object.

    Args:
        progress: Called with a `TaskProgress` as the work advances.

    Returns:
        The numbers of new and reused labels, and the reason for each cluster that failed.

    Raises:
        InputError: An argument or a cluster cannot be used.
        CalculationError: The workers gave no result.
    """
    from firedamp.active_learning.label_runner import LabelRunner
    from firedamp.chemistry.overlaps import check_atom_labels
    from firedamp.dataset.label_store import check_xyz_name
    from firedamp.dataset.labels import check_zero_charge, read_dataset_structures
    from firedamp.geometry.cells import check_positions
    from firedamp.geometry.local_density import check_local_density
    from firedamp.labelling.factory import create_method
    from firedamp.parallel.cluster_config import ClusterConfig
    from firedamp.parallel.executor import open_executor
    from firedamp.utils.atomic_io import lock_path

    path, sources = Path(out).expanduser(), to_paths(clusters)
    check_xyz_name(path)
    cluster_config = ClusterConfig.from_options(cluster=cluster, workers=workers, queue=queue)
    method = create_method(
        backend=backend,
        functional=functional,
        basis=basis,
        spin=spin,
        calculator=calculator,
        level=level,
        job_directory=path.with_suffix(".gaussian"),
    )
    frames = []
    for source in sources:
        for number, frame in enumerate(read_dataset_structures(source), start=1):
            try:
                check_positions(frame.positions)
                check_local_density(frame)
                check_atom_labels(frame)
                check_zero_charge(frame)
                method.check_cluster(frame)
            except InputError as error:
                raise InputError(f"Frame {number} of {source}: {error}") from None
            frames.append(frame)
    if not frames:
        raise InputError("`clusters` must name at least one file with a structure.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        raise_on_stop_signal(f"Stopped. {path} is intact, and the same command resumes."),
        lock_path(path),
    ):
        runner = LabelRunner(frames, path, method)
        with open_executor(
            cluster_config, len(runner.batches), runner.estimated_seconds
        ) as executor:
            return runner.compute_labels(executor, progress or ignore_progress)
