"""`firedamp refine-mechanism`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import (
    ClusterOption,
    ExtendOption,
    LevelOption,
    MechanismReferenceOption,
    ModelOption,
    PathLike,
    QueueOption,
    SurfaceCalculatorOption,
    WorkersOption,
    to_paths,
)
from firedamp.kinetics.defaults import DEFAULT_LEVEL
from firedamp.parallel.defaults import DEFAULT_CLUSTER
from firedamp.potential import DEFAULT_MODEL
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback, ignore_progress
from firedamp.utils.signals import raise_on_stop_signal

if TYPE_CHECKING:
    import cantera as ct
    import pandas as pd


@dataclass(frozen=True)
class RefinedMechanism:
    """The result of `refine_mechanism`.

    Attributes:
        directory: Where the files are.
        mechanism: The path of mechanism.yaml.
        report: The path of report.html.
        notes: Warnings.
        gas: The mechanism as a Cantera phase.
        reactions: reactions.csv: each reaction, with the source of its rate.
        rates: rates.csv: k(T, P) in both directions, in cm, mol and s.
        additions: additions.csv, the largest effect on ignition first; empty without `extend`.
    """

    directory: Path
    mechanism: Path
    report: Path
    notes: list[str]
    gas: "ct.Solution" = field(repr=False)
    reactions: "pd.DataFrame" = field(repr=False)
    rates: "pd.DataFrame" = field(repr=False)
    additions: "pd.DataFrame" = field(repr=False)


@document_parameters
def refine_mechanism(
    runs: Annotated[Sequence[PathLike] | PathLike, "Directories from `burn` or `analyze`."],
    *,
    out: Annotated[PathLike, "The directory for the results and their cache."],
    level: LevelOption = DEFAULT_LEVEL,
    extend: ExtendOption = None,
    reference: MechanismReferenceOption = None,
    model: ModelOption = DEFAULT_MODEL,
    calculator: SurfaceCalculatorOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = DEFAULT_CLUSTER,
    queue: QueueOption = None,
    progress: ProgressCallback = None,
) -> RefinedMechanism:
    """Turn the reactions of MD runs into a mechanism for 800 to 3000 K and 0.1 to 100 bar.

    Each rate constant is computed by rate theory. After a stop, the same command resumes.

    Args:
        progress: Called with a `TaskProgress` as the work advances.

    Returns:
        The mechanism and its tables, which are also written to `out`.

    Raises:
        InputError: An argument cannot be used, the runs have no reaction, or the model lacks one of
            their elements.
        CalculationError: The calculator or the workers gave no result.
    """
    import pandas as pd

    from firedamp.kinetics.mechanism_set import MECHANISM_FILE
    from firedamp.kinetics.reference_selection import list_initial_species, load_mixture_reference
    from firedamp.kinetics.refinement.base_mechanism import load_base_mechanism
    from firedamp.kinetics.refinement.pipeline import check_histories, refine_histories
    from firedamp.kinetics.stationary_points.context import TheoryContext
    from firedamp.parallel.cluster_config import ClusterConfig
    from firedamp.parallel.executor import has_dask, open_executor
    from firedamp.report.refinement import output_directory
    from firedamp.report.refinement.tables import REFINEMENT_COLUMNS, build_table_rows
    from firedamp.simulation.history_sources import load_directory_histories

    directory = Path(out).expanduser()
    run_directories = {path.resolve(): path for path in to_paths(runs)}.values()
    if not run_directories:
        raise InputError("`runs` must name at least one directory from `burn` or `analyze`.")
    config = ClusterConfig.from_options(cluster=cluster, workers=workers, queue=queue)
    if config.is_single_process and not has_dask():
        config = config.model_copy(update={"workers": 1})
    output_directory.check_refinement_directory(directory)
    if extend is not None and Path(extend).expanduser().resolve().parent == directory.resolve():
        raise InputError(f"`extend` {extend} is in {directory}. Choose another `out`.")
    base = None if extend is None else load_base_mechanism(extend)
    histories = [h for path in run_directories for h in load_directory_histories(path).histories]
    reference_mechanism = load_mixture_reference(reference, list_initial_species(histories))
    cache_directory = directory / output_directory.CACHE_DIRECTORY
    context = TheoryContext(
        model, calculator=calculator, level=level, cache_directory=cache_directory
    )
    check_histories(context, histories)
    with (
        raise_on_stop_signal(
            f"Stopped. {cache_directory} is intact, and the same command resumes."
        ),
        output_directory.stage_refinement(directory) as staging_directory,
    ):
        with open_executor(config) as executor:
            refinement = refine_histories(
                context,
                histories,
                executor,
                progress or ignore_progress,
                reference=reference_mechanism,
                base=base,
            )
        tables = build_table_rows(refinement)
        notes = output_directory.write_refinement(staging_directory, refinement, tables)
    return RefinedMechanism(
        directory=directory,
        mechanism=directory / MECHANISM_FILE,
        report=directory / output_directory.REPORT_FILE,
        notes=notes,
        gas=refinement.mechanism.gas,
        **{
            name: pd.DataFrame(tables.get(name, []), columns=list(columns))
            for name, columns in REFINEMENT_COLUMNS.items()
        },
    )
