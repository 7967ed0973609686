"""`firedamp compute-thermo`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import (
    ClusterOption,
    LevelOption,
    ModelOption,
    PathLike,
    QueueOption,
    SurfaceCalculatorOption,
    WorkersOption,
)
from firedamp.kinetics.defaults import DEFAULT_LEVEL
from firedamp.parallel.defaults import DEFAULT_CLUSTER
from firedamp.potential import DEFAULT_MODEL
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback, ignore_progress
from firedamp.utils.signals import raise_on_stop_signal

if TYPE_CHECKING:
    from firedamp.kinetics.thermo_table import ComputedThermo


@document_parameters
def compute_thermo(
    species: Annotated[Sequence[str] | str, "Names, formulas or SMILES strings."],
    *,
    out: Annotated[PathLike, "The directory for the results and their cache."],
    level: LevelOption = DEFAULT_LEVEL,
    model: ModelOption = DEFAULT_MODEL,
    calculator: SurfaceCalculatorOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = DEFAULT_CLUSTER,
    queue: QueueOption = None,
    progress: ProgressCallback = None,
) -> "ComputedThermo":
    """Compute enthalpies of formation, entropies and NASA polynomials of species.

    The values are always computed, never looked up. After a stop, the same call resumes.

    Args:
        progress: Called with a `TaskProgress` after each species.

    Returns:
        The table, the paths of the files, and the reason for each species that failed.

    Raises:
        InputError: A species is unknown, has an element that the model lacks, or is too large.
        CalculationError: No species has a result.
    """
    from firedamp.chemistry.species_parser import parse_species
    from firedamp.kinetics import thermo_table
    from firedamp.kinetics.stationary_points.context import TheoryContext
    from firedamp.parallel.cluster_config import ClusterConfig
    from firedamp.parallel.executor import has_dask, open_executor
    from firedamp.utils.atomic_io import lock_path

    directory = Path(out).expanduser()
    texts = [species] if isinstance(species, str) else species
    molecules = [parse_species(text.strip()) for text in texts]
    if not molecules:
        raise InputError("`species` must name at least one species.")
    cluster_config = ClusterConfig.from_options(cluster=cluster, workers=workers, queue=queue)
    cache_directory = directory / thermo_table.CACHE_DIRECTORY
    context = TheoryContext(
        model, calculator=calculator, level=level, cache_directory=cache_directory
    )
    for molecule in molecules:
        context.check_species(molecule)
    thermo_table.check_output_directory(directory)
    cache_directory.mkdir(parents=True, exist_ok=True)
    seconds = thermo_table.estimate_seconds(context.level, molecules) if has_dask() else 0.0
    with (
        raise_on_stop_signal("Stopped. The same command resumes."),
        lock_path(directory),
        open_executor(cluster_config, len(set(molecules)), seconds) as executor,
    ):
        return thermo_table.compute_thermo_table(
            context, molecules, directory, executor, progress or ignore_progress
        )
