"""`firedamp resume`."""

from typing import TYPE_CHECKING, Annotated, Union

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import (
    AllowExtrapolationOption,
    ClusterOption,
    DeviceOption,
    PathLike,
    QueueOption,
    ThreadsOption,
    WorkersOption,
)
from firedamp.backends.devices import DEFAULT_DEVICE, check_device
from firedamp.parallel.defaults import DEFAULT_CLUSTER
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback

if TYPE_CHECKING:
    from ase.calculators.calculator import BaseCalculator

    from firedamp.api.results import Results


@document_parameters
def resume(
    folder: Annotated[PathLike, "The directory of a run or of an ensemble."],
    *,
    time: Annotated[str | None, "A new total length, counted from the run's start."] = None,
    replicas: Annotated[int | None, "A new total at each temperature of an ensemble."] = None,
    allow_extrapolation: AllowExtrapolationOption = False,
    calculator: Annotated[
        Union[str, "BaseCalculator", None], "MODULE:NAME of the calculator that the run began with."
    ] = None,
    trust: Annotated[bool, "Import the calculator that the run's settings.toml names."] = False,
    threads: ThreadsOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = DEFAULT_CLUSTER,
    queue: QueueOption = None,
    device: DeviceOption = DEFAULT_DEVICE,
    progress: ProgressCallback = None,
) -> "Results":
    """Continue a run or an ensemble after a stop, or extend it.

    With a model on the same device, the result is bit for bit that of an uninterrupted run.

    Args:
        progress: Called periodically with a `RunProgress`, or a `TaskProgress` for an ensemble.

    Returns:
        The same as `burn`, whose exceptions it also raises.
    """
    from dataclasses import replace

    from firedamp.api.results import Results
    from firedamp.md.backends import DeviceConfig
    from firedamp.parallel.cluster_config import ClusterConfig
    from firedamp.report.html import write_shared_plotly
    from firedamp.report.results import write_results
    from firedamp.simulation.ensemble_directory import EnsembleDirectory
    from firedamp.simulation.ensemble_runner import execute_inputs
    from firedamp.simulation.external_calculator import select_stored_calculator
    from firedamp.simulation.run_directory import RunDirectory
    from firedamp.simulation.run_inputs import SETTINGS_FILE
    from firedamp.simulation.runner import resume_run

    device_config = DeviceConfig(check_device(device), threads)
    cluster_config = ClusterConfig.from_options(cluster=cluster, workers=workers, queue=queue)
    run, ensemble = RunDirectory(folder), EnsembleDirectory(folder)
    if not (run / SETTINGS_FILE).is_file():
        hint = " It was stopped as it began: give `burn` again." * run.is_partially_initialized
        raise InputError(f"{run.path} holds no run: it has no {SETTINGS_FILE}.{hint}")
    stored_name = run.read_run_options().calculator
    source = select_stored_calculator(run / SETTINGS_FILE, stored_name, calculator, trust=trust)
    if ensemble.is_initialized or run.is_partially_initialized:
        inputs = ensemble.read_inputs(source)
        options = inputs.options
        if replicas is not None:
            options = options.with_changes(replicas=replicas)
        if allow_extrapolation:
            options = options.with_changes(allow_extrapolation=True)
        options = options.check_consistency() if time is None else options.with_duration(time)
        analysis = execute_inputs(
            replace(inputs, options=options),
            run.path,
            cluster_config,
            device_config,
            progress,
            write_results=write_results,
            write_shared_files=write_shared_plotly,
        )
    elif replicas is not None or not cluster_config.is_single_process:
        raise InputError(
            f"{run.path} holds a single run, and `replicas`, `workers` and `cluster` are for "
            "ensembles. Start one in another directory, with `burn` and `replicas`."
        )
    else:
        analysis = resume_run(
            run,
            time,
            device_config,
            progress,
            write_results=write_results,
            allow_extrapolation=allow_extrapolation,
            calculator=source,
        )
    return Results(run.path, analysis)
