"""Executes `RunInputs` as a single run or as an ensemble, and pools an ensemble's replicas."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from firedamp.chemistry.packing import check_simulation_memory
from firedamp.md.backends import DeviceConfig, check_device_support, move_to_device
from firedamp.md.cpu.engine import CpuEngine
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.simulation.cold_start import describe_cold_start
from firedamp.simulation.ensemble_directory import EnsembleDirectory
from firedamp.simulation.external_calculator import check_picklable
from firedamp.simulation.initial_structure import get_periodic_volume
from firedamp.simulation.replica_scheduler import ReplicaScheduler
from firedamp.simulation.run_directory import RunDirectory
from firedamp.simulation.run_inputs import RunInputs
from firedamp.simulation.runner import ResultWriter, restore_engine, start_run
from firedamp.utils.atomic_io import lock_path
from firedamp.utils.errors import (
    CalculationError,
    FiredampError,
    InputError,
    Stopped,
    UnphysicalError,
)
from firedamp.utils.progress import ProgressCallback
from firedamp.utils.signals import raise_on_stop_signal


def execute_inputs[Result](
    inputs: RunInputs,
    path: Path,
    cluster_config: ClusterConfig,
    device_config: DeviceConfig,
    progress: ProgressCallback,
    *,
    write_results: ResultWriter[Result],
    write_shared_files: Callable[[Path], None],
) -> Result:
    """Start a single run or an ensemble, or add to an existing ensemble what it lacks.

    Args:
        inputs: The options, model and structure.
        path: The output directory.
        cluster_config: Where the replicas of an ensemble run.
        device_config: The device and the thread count.
        progress: Called with a `RunProgress`, or a `TaskProgress` for an ensemble.
        write_results: Called for each run, and for the pool of an ensemble.
        write_shared_files: Called with the path of an ensemble before its replicas run.

    Returns:
        The value of `write_results` for `path`.
    """
    run, ensemble = RunDirectory(path), EnsembleDirectory(path)
    if run.is_initialized:
        run.check_unused()
    if inputs.structure is not None:  # a mixture is checked before it is packed
        check_simulation_memory(len(inputs.structure), get_periodic_volume(inputs.structure))
    if not inputs.options.is_ensemble:
        if ensemble.is_initialized:
            ensemble.check_unused()
        if not cluster_config.is_single_process:
            raise InputError(
                "`workers` and `cluster` distribute the replicas of an ensemble. Give `replicas` "
                "too; a single run takes `threads`."
            )
        return start_run(run, inputs, device_config, progress, write_results=write_results)

    if not ensemble.is_initialized:
        ensemble.check_unused()
    if inputs.model is None and not cluster_config.is_single_process:
        check_picklable(inputs.calculator)
    # A trial engine rejects bad input before the directory exists, and compiles the kernels once.
    first_options = ensemble.list_replicas(inputs.options)[0].options
    settings, atoms = replace(inputs, options=first_options).create_initial_state()
    trial = CpuEngine(
        inputs.create_potential(atoms), atoms, settings, threads=device_config.threads
    )
    check_device_support(device_config.device, trial)
    if warning := describe_cold_start(atoms, trial.initial_bonds, settings):
        logging.getLogger(__name__).warning(warning)  # the workers' own are not shown
    if device_config.device == "auto" or cluster_config.cluster == "local":  # else GPUs are remote
        move_to_device(device_config.device, inputs.model, [trial])
    del trial
    ensemble.path.mkdir(parents=True, exist_ok=True)
    with lock_path(ensemble.path):
        if ensemble.is_initialized:
            if inputs.model is None:
                _check_same_calculator(ensemble, inputs)
            ensemble.extend(inputs)
        else:
            ensemble.create(inputs)
        write_shared_files(ensemble.path)
        scheduler = ReplicaScheduler(ensemble, settings.system, atoms, progress, inputs.calculator)
        try:
            with raise_on_stop_signal(""):
                scheduler.run_pending(cluster_config, device_config, write_results)
        except Stopped:  # while this is being handled, the command's watchdog waits
            return _finalize_ensemble(ensemble, scheduler.errors, write_results)
        return _finalize_ensemble(ensemble, scheduler.errors, write_results)


def _check_same_calculator(ensemble: EnsembleDirectory, inputs: RunInputs) -> None:
    """A calculator has no fingerprint, so evaluate it at the checkpoint of a replica."""
    runs = (replica.directory for replica in ensemble.list_replicas(inputs.options))
    if run := next((run for run in runs if run.is_initialized), None):
        restore_engine(run, *run.read_checkpoint(), None, inputs.calculator)


def _finalize_ensemble[Result](
    directory: EnsembleDirectory,
    errors: dict[str, FiredampError],
    write_results: ResultWriter[Result],
) -> Result:
    """Write the pooled results, and then raise unless every replica has finished."""
    pool = directory.read_replicas({name: str(error) for name, error in errors.items()})
    if pool.histories:
        result = write_results(directory.path, pool.histories, pool.get_summary_entries())
        if pool.status == "finished":
            return result
    if pool.status == "stopped":
        raise Stopped(
            f"Stopped. `firedamp resume` continues the ensemble in {directory.path}."
        ) from None
    message = pool.describe_excluded_replicas()[0]
    if pool.histories:
        message += f" The others are pooled in {directory / 'report.html'}."
    if all(isinstance(error, UnphysicalError) for error in errors.values()):
        raise UnphysicalError(message)
    if not pool.histories and all(isinstance(error, InputError) for error in errors.values()):
        raise InputError(message)
    raise CalculationError(f"{message} `firedamp resume` tries again.")
