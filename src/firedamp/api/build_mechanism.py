"""`firedamp build-mechanism`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import (
    ClusterOption,
    ExtendOption,
    MechanismReferenceOption,
    ModelOption,
    PathLike,
    QueueOption,
    WorkersOption,
    to_paths,
)
from firedamp.kinetics.defaults import DEFAULT_LEVEL, Level
from firedamp.md.defaults import DEFAULT_SEED
from firedamp.parallel.defaults import DEFAULT_CLUSTER
from firedamp.potential import DEFAULT_MODEL
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class BuiltMechanism:
    """The result of `build_mechanism`.

    Attributes:
        directory: Where the files are.
        mechanism: The full mechanism's Cantera file.
        reduced: The reduced mechanism's.
        report: The HTML report.
        is_converged: Whether the ignition delays stopped changing before the time limit.
        outcome: The same in a sentence.
        sizes: The numbers of species and reactions of the full mechanism, then of the reduced one.
        reactions: The table of reactions.csv, the most sensitive first.
        measurements: That of measurements.csv; empty without `measurements`.
        median_factors: The median factor between simulated and measured delays, for "full" and
            for the reference by its file name.
        notes: Warnings.
    """

    directory: Path
    mechanism: Path
    reduced: Path
    report: Path
    is_converged: bool
    outcome: str
    sizes: tuple[tuple[int, int], tuple[int, int]]
    reactions: "pd.DataFrame" = field(repr=False)
    measurements: "pd.DataFrame" = field(repr=False)
    median_factors: dict[str, float]
    notes: list[str]


@document_parameters
def build_mechanism(
    fuel: Annotated[str, 'A name, formula or SMILES, or a blend such as "9 CH4 + 1 C2H6".'],
    *,
    out: Annotated[PathLike, "The directory for the build, or of the one to resume."],
    temperature: Annotated[
        str | float | tuple[float, float], "The range of initial temperatures, in K."
    ] = "1000,2000",
    pressure: Annotated[str | tuple[str, str], "The range of initial pressures."] = "1bar,50bar",
    phi: Annotated[str | float | tuple[float, float], "The range of equivalence ratios."] = "0.5,2",
    max_hours: Annotated[float, "The wall time, summed over resumptions."] = 3.0,
    level: Annotated[Level, "The highest level, for the most sensitive rates."] = DEFAULT_LEVEL,
    extend: ExtendOption = None,
    reference: MechanismReferenceOption = None,
    measurements: Annotated[
        Sequence[PathLike] | PathLike | None, "Ignition delays to compare with: CSV or ChemKED."
    ] = None,
    reduction_error: Annotated[
        float, "The reduced mechanism's largest relative error in an ignition delay."
    ] = 0.1,
    model: ModelOption = DEFAULT_MODEL,
    seed: Annotated[int, "Fixes the boxes and velocities of the MD."] = DEFAULT_SEED,
    workers: WorkersOption = None,
    cluster: ClusterOption = DEFAULT_CLUSTER,
    queue: QueueOption = None,
    progress: ProgressCallback = None,
) -> BuiltMechanism:
    """Build a fuel's ignition mechanism from first principles. The same command resumes.

    A range is one value or two, as text or a tuple. `measurements` influence no rate.

    Args:
        progress: Called with a `TaskProgress` as the work advances.

    Returns:
        The paths of the files, and whether the build converged or ran out of time.

    Raises:
        InputError: An argument or a file cannot be used.
        CalculationError: The workers gave no result, or the fuel ignites nowhere in the ranges.
    """
    import pandas as pd

    from firedamp.kinetics.reference_selection import load_mixture_reference
    from firedamp.kinetics.refinement.base_mechanism import load_base_mechanism
    from firedamp.mechanism_generation.evaluation import MEASUREMENT_COLUMNS
    from firedamp.mechanism_generation.pipeline import BuildInputs, load_measurements, run_build
    from firedamp.mechanism_generation.settings import BuildSettings
    from firedamp.mechanism_generation.state import BuildDirectory
    from firedamp.mechanism_generation.tables import REACTION_COLUMNS
    from firedamp.parallel.cluster_config import ClusterConfig
    from firedamp.parallel.executor import has_dask
    from firedamp.potential.model import load_model

    settings = BuildSettings.from_options(
        fuel=fuel,
        temperature=temperature,
        pressure=pressure,
        phi=phi,
        max_hours=max_hours,
        level=level,
        reduction_error=reduction_error,
        seed=seed,
    )
    config = ClusterConfig.from_options(cluster=cluster, workers=workers, queue=queue)
    if config.is_single_process and not has_dask():
        config = config.model_copy(update={"workers": 1})
    directory = BuildDirectory(Path(out).expanduser())
    points = load_measurements(to_paths(measurements or []), settings)
    base = None if extend is None else load_base_mechanism(extend)
    reference_mechanism = load_mixture_reference(reference, settings.fuel_fractions)
    sources = [*reference_mechanism.source_paths, *(base.source_paths if base else [])]
    for path in sources + to_paths(measurements or []):
        if path.resolve().parent == directory.path.resolve():
            raise InputError(f"The build could overwrite {path}. Move it out of `out` {out}.")
    inputs = BuildInputs(settings, load_model(model), base, reference_mechanism, points)
    summary = run_build(inputs, directory, config, progress or ignore_progress)
    return BuiltMechanism(
        directory=directory.path,
        mechanism=directory.mechanism_path,
        reduced=directory.reduced_path,
        report=directory.report_path,
        is_converged=summary.record.outcome == "converged",
        outcome=summary.outcome,
        sizes=summary.sizes,
        reactions=pd.DataFrame(summary.reaction_rows, columns=list(REACTION_COLUMNS)),
        measurements=pd.DataFrame(summary.measurement_rows, columns=list(MEASUREMENT_COLUMNS)),
        median_factors=summary.median_factors,
        notes=summary.notes,
    )
