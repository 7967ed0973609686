"""Starts or resumes runs, and passes their histories to the function that writes results."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from firedamp.analysis.bond_history import History
from firedamp.md.backends import DeviceConfig, move_to_device
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.initialization import start_from_structure
from firedamp.md.state import MDEngine, PauseSchedule
from firedamp.potential.model import Model
from firedamp.simulation.history_loader import load_run_history
from firedamp.simulation.model_checks import DEVIATION_CHECK_INTERVAL, ModelChecks
from firedamp.simulation.recorder import Recorder, get_next_pause, run_recorders
from firedamp.simulation.run_directory import FAILURE_FILE, START_FILE, RunCheckpoint, RunDirectory
from firedamp.simulation.run_inputs import RunInputs
from firedamp.simulation.settings import RunSettings
from firedamp.utils.atomic_io import lock_path
from firedamp.utils.calculators import CalculatorSource
from firedamp.utils.errors import InputError, Stopped, UnphysicalError
from firedamp.utils.progress import ProgressCallback, ignore_progress
from firedamp.utils.units import format_time, parse_time

# Analyses histories and writes the results into a directory, with extra entries for the summary.
# `report.results.write_results` is one. It is sent to workers, so it must be picklable.
type ResultWriter[Result] = Callable[[Path, Sequence[History], Mapping[str, Any] | None], Result]

_ENERGY_TOLERANCE = 1e-4  # eV for each atom; well above float32 rounding on any device


def _never_stop() -> bool:
    return False


class PreparedRun(NamedTuple):
    """A run whose engine is on the CPU. Nothing is written before `open_recorder` is called.

    `open_recorder` takes the engine after it has been moved to the run's device.
    """

    model: Model | None  # None for a calculator
    settings: RunSettings
    engine: CpuEngine
    open_recorder: Callable[[MDEngine], Recorder]


def start_run[Result](
    directory: RunDirectory,
    inputs: RunInputs,
    device_config: DeviceConfig,
    progress: ProgressCallback,
    should_stop: Callable[[], bool] = _never_stop,
    *,
    write_results: ResultWriter[Result],
) -> Result:
    """Execute a new single run, and return the value of `write_results`.

    Args:
        directory: Where to store the run. It must be unused.
        inputs: The options, model and structure.
        device_config: The device and the thread count.
        progress: Called with a `RunProgress` at each pause.
        should_stop: Polled at each pause. If it returns true, the run ends early without an error.
        write_results: Called once the run has ended, also before either error is raised.

    Raises:
        UnphysicalError: The run failed.
        Stopped: A signal arrived.
    """
    with ExitStack() as locks:
        runs = [prepare_new_run(directory, inputs, device_config.threads, locks)]
        return _execute_single_run(
            directory, runs, device_config.device, progress, should_stop, write_results
        )


def resume_run[Result](
    directory: RunDirectory,
    time: str | None,
    device_config: DeviceConfig,
    progress: ProgressCallback,
    should_stop: Callable[[], bool] = _never_stop,
    *,
    write_results: ResultWriter[Result],
    allow_extrapolation: bool = False,
    calculator: CalculatorSource = None,
) -> Result:
    """As `start_run`, from the checkpoint in `directory`. See also `prepare_stored_run`."""
    with ExitStack() as locks:
        threads = device_config.threads
        runs = [
            prepare_stored_run(
                directory,
                time,
                threads,
                locks,
                allow_extrapolation=allow_extrapolation,
                calculator=calculator,
            )
        ]
        return _execute_single_run(
            directory, runs, device_config.device, progress, should_stop, write_results
        )


def prepare_new_run(
    directory: RunDirectory, inputs: RunInputs, threads: int | None, locks: ExitStack
) -> PreparedRun:
    """Build the engine at step 0. Opening the recorder adds the directory's lock to `locks`."""
    directory.check_unused()
    model, (settings, atoms) = inputs.model, inputs.create_initial_state()
    potential = inputs.create_potential(atoms)
    if inputs.structure is None:
        cpu_engine = CpuEngine(potential, atoms, settings, threads=threads)
        initial_bonds = cpu_engine.initial_bonds
    else:
        cpu_engine, initial_bonds = start_from_structure(potential, atoms, settings, threads)
    if inputs.structure is None or inputs.options.has_mixture:
        cpu_engine.thermalize_vibrations()

    def create_recorder(engine: MDEngine) -> Recorder:
        directory.path.mkdir(parents=True, exist_ok=True)
        locks.enter_context(lock_path(directory.path))
        directory.check_unused()  # another process may have used it before the lock was taken
        directory.write_inputs(inputs)
        directory.write_structure(START_FILE, engine.get_atoms())
        checkpoint = RunCheckpoint(
            atoms=atoms,
            initial_bonds=initial_bonds,
            snapshot=engine.take_snapshot(),
            segment_count=0,
            wall_time_s=0.0,
            options=inputs.options,
            model_fingerprint=model.fingerprint if model else None,
        )
        checks = ModelChecks(model) if model else None
        recorder = Recorder(directory, settings, checkpoint, engine, checks)
        recorder.record_initial_state()
        return recorder

    return PreparedRun(model, settings, cpu_engine, create_recorder)


def prepare_stored_run(
    directory: RunDirectory,
    time: str | None,
    threads: int | None,
    locks: ExitStack,
    *,
    allow_extrapolation: bool = False,
    calculator: CalculatorSource = None,
) -> PreparedRun:
    """Build the engine from the checkpoint in `directory`.

    Args:
        directory: An initialized run directory.
        time: A new total duration, with its unit; None keeps the stored one.
        threads: The maximum number of CPU threads.
        locks: Receives the lock on `directory`.
        allow_extrapolation: If true, disables the limit on the model deviation from now on.
        calculator: The run's calculator, if it has no model.
    """
    locks.enter_context(lock_path(directory.path))
    checkpoint, settings = directory.read_checkpoint()
    if time is not None:
        settings = settings.with_duration(parse_time(time, "time"))
    if allow_extrapolation:
        settings = settings.model_copy(update={"allow_extrapolation": True})
    if settings.stop_time_fs < directory.read_time_fs(settings):
        reached = _format_reached_time(directory, settings)
        raise InputError(
            f"This run has already reached {reached}, so `time`, its total length, cannot be "
            f"{format_time(settings.time_fs)}."
        )
    model, cpu_engine = restore_engine(directory, checkpoint, settings, threads, calculator)
    if model:
        checkpoint = replace(checkpoint, model_fingerprint=model.fingerprint)
    # This reads the history, so a corrupted file is reported before anything is written.
    checks = ModelChecks(model) if model else None
    recorder = Recorder(directory, settings, checkpoint, cpu_engine, checks)

    def reopen_recorder(engine: MDEngine) -> Recorder:
        recorder.engine = engine
        if time is not None or allow_extrapolation:
            options = directory.read_run_options()
            if time is not None:
                options = checkpoint.options.with_duration(time)
            options = options.with_changes(allow_extrapolation=settings.allow_extrapolation)
            directory.write_run_options(options)
        return recorder

    return PreparedRun(model, settings, cpu_engine, reopen_recorder)


def restore_engine(
    directory: RunDirectory,
    checkpoint: RunCheckpoint,
    settings: RunSettings,
    threads: int | None,
    calculator: CalculatorSource,
) -> tuple[Model | None, CpuEngine]:
    """Return the run's model, if it has one, and its engine at `checkpoint`.

    Raises:
        InputError: The stored model or `calculator` is not the potential that the run began with.
    """
    atoms, snapshot = checkpoint.atoms, checkpoint.snapshot
    model = None
    if not checkpoint.options.calculator:
        model = directory.read_model(checkpoint.model_fingerprint)
    potential = model or directory.read_inputs(calculator).create_potential(atoms)
    engine = CpuEngine(potential, atoms, settings, threads=threads, snapshot=snapshot)
    if checkpoint.model_fingerprint is None:
        _check_checkpoint_energy(directory, checkpoint, engine)
    return model, engine


def execute_runs(
    runs: list[PreparedRun],
    device: str,
    progress: ProgressCallback,
    should_stop: Callable[[], bool],
) -> None:
    """Advance `runs` together on `device`. A failure is recorded in that run's directory.

    The list is emptied, so that the memory of the engines is free for the analysis.
    """
    schedule = PauseSchedule(partial(get_next_pause, runs[0].settings), DEVIATION_CHECK_INTERVAL)
    engines = move_to_device(device, runs[0].model, [run.engine for run in runs], schedule)
    recorders = [runs.pop(0).open_recorder(engine) for engine in engines]
    run_recorders(recorders, progress or ignore_progress, should_stop)


def finalize_run[Result](
    directory: RunDirectory, settings: RunSettings, write_results: ResultWriter[Result]
) -> Result:
    """Write the results of the run with `settings`. Then raise `UnphysicalError` if it failed."""
    result = _write_run_results(directory, settings, write_results)
    if failure := directory.read_failure():
        raise UnphysicalError(
            f"{failure} {directory.path} keeps the run up to "
            f"{_format_reached_time(directory, settings)}, and the frame at which it stopped as "
            f"{FAILURE_FILE}."
        )
    return result


def _execute_single_run[Result](
    directory: RunDirectory,
    runs: list[PreparedRun],
    device: str,
    progress: ProgressCallback,
    should_stop: Callable[[], bool],
    write_results: ResultWriter[Result],
) -> Result:
    settings = runs[0].settings
    try:
        execute_runs(runs, device, progress, should_stop)
    except Stopped as stop:
        traceback.clear_frames(stop.__traceback__)  # frees the engine's memory for the analysis
        _write_run_results(directory, settings, write_results)
        raise Stopped(
            f"Stopped at {_format_reached_time(directory, settings)}. `firedamp resume` continues "
            f"the run in {directory.path}."
        ) from None
    return finalize_run(directory, settings, write_results)


def _write_run_results[Result](
    directory: RunDirectory, settings: RunSettings, write_results: ResultWriter[Result]
) -> Result:
    result = write_results(directory.path, [load_run_history(directory)], None)
    directory.write_outcome(settings, directory.read_failure(), has_results=True)
    return result


def _format_reached_time(directory: RunDirectory, settings: RunSettings) -> str:
    return format_time(directory.read_time_fs(settings))


def _check_checkpoint_energy(
    directory: RunDirectory, checkpoint: RunCheckpoint, engine: MDEngine
) -> None:
    """Identify the potential of a checkpoint that has no fingerprint by its potential energy."""
    actual, expected = engine.get_thermo().potential_eV, checkpoint.snapshot.thermo.potential_eV
    if abs(actual - expected) > _ENERGY_TOLERANCE * len(checkpoint.atoms):
        reason = f"it gives {actual:.4f} eV at the checkpoint; expected {expected:.4f}"
        if checkpoint.options.calculator:
            raise InputError(
                f"`calculator` is not the one that {directory.path} began with: {reason}."
            )
        directory.reject_model(reason)
