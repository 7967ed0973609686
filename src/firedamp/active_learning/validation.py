"""A campaign's check: MD with its model, and errors on new labels from that run."""

import shutil
import time
from pathlib import Path

import numpy as np

from firedamp.active_learning.campaign_state import CheckRecord
from firedamp.active_learning.config import COUPLING_FS, CampaignRun
from firedamp.active_learning.context import CampaignContext, compute_mean_errors, read_clusters
from firedamp.active_learning.exploration import extract_failure_clusters
from firedamp.chemistry.mixtures import describe_mixture, serialize_mixture
from firedamp.dataset.diversity import SpectrumSet
from firedamp.dataset.label_store import write_frames
from firedamp.dataset.labels import Label
from firedamp.dataset.selection import ClusterSelector, SelectionConfig
from firedamp.io.structures import read_structures
from firedamp.io.trajectories import Trajectory
from firedamp.md.backends import DeviceConfig
from firedamp.potential.model import load_model
from firedamp.report.results import write_results
from firedamp.simulation.recorder import RunProgress
from firedamp.simulation.run_directory import RunDirectory
from firedamp.simulation.run_inputs import RunInputs
from firedamp.simulation.run_options import RunOptions
from firedamp.simulation.runner import resume_run, start_run
from firedamp.simulation.structure_stream import iterate_structures
from firedamp.utils.errors import UnphysicalError
from firedamp.utils.units import PS

_MD_END_FRACTION, _LABELLING_END_FRACTION = 0.97, 1.0  # of `budget.hours`


def validate_final_model(context: CampaignContext) -> None:
    """Check the latest model on the hottest run, unless that is done. No fit uses these labels."""
    config, record, name = context.config, context.record, context.record.check_name
    timed_out = any(stage.startswith("check") for stage in record.rounds[-1].cut_short)
    if not config.settings.check.labels or (
        record.check and not (timed_out and context.has_time())
    ):
        return
    directory, run = context.directory / name, max(config.runs, key=lambda run: run.temperature)
    run_directory = RunDirectory(directory / "run")
    with context.limit_stage_time("check's burn", _MD_END_FRACTION) as deadline:
        failure = _run_check_simulation(context, name, run, run_directory, deadline)
    labels: list[Label] = []
    if failure is None:
        clusters_path = directory / "clusters.extxyz"
        if not clusters_path.exists() and (count := _get_label_count(context)) > 0:
            _select_check_clusters(context, name, run_directory.path, count, clusters_path)
        if clusters_path.exists():
            with context.limit_stage_time("check's labelling", _LABELLING_END_FRACTION) as deadline:
                labels, _ = context.label_clusters(name, config.method, deadline)
    errors = compute_mean_errors(load_model(context.directory.model_path), labels)
    if nonfinite_count := errors.nonfinite if errors else len(labels):
        failure = f"The model's forces are not finite on {nonfinite_count} of this run's clusters."
    if failure is not None:
        _add_failure_candidates(context, run_directory.path)
    record.checks = [earlier for earlier in record.checks if earlier.name != name]
    record.checks.append(
        CheckRecord(
            name=name,
            system=describe_mixture(run.mixture),
            temperature=run.temperature,
            time_ps=round(run_directory.read_step() * config.settings.exploration.timestep / PS, 9),
            failure=failure,
            labels=len(labels),
            errors=errors,
        )
    )


def _get_label_count(context: CampaignContext) -> int:
    """An earlier model of the same round may have used the labels that the budget reserves."""
    shortfall = min(context.remaining_labels, 0) if context.record.distillation else 0
    return context.settings.check.labels + shortfall


def _run_check_simulation(
    context: CampaignContext, name: str, run: CampaignRun, directory: RunDirectory, deadline: float
) -> str | None:
    """Return the error message if the run becomes unstable."""
    stage = f"{name}: burning"
    context.report_progress(stage)

    def report(update: RunProgress) -> None:
        context.report_progress(stage, update.time_fs / update.total_fs)

    def should_stop() -> bool:
        return time.monotonic() > deadline

    device_config = DeviceConfig(context.device if context.has_local_gpu else "cpu")
    try:
        if directory.is_initialized:
            resume_run(
                directory, None, device_config, report, should_stop, write_results=write_results
            )
        else:
            shutil.rmtree(directory.path, ignore_errors=True)  # left by an interrupted start
            inputs = _build_check_inputs(context, name, run)
            start_run(
                directory, inputs, device_config, report, should_stop, write_results=write_results
            )
    except UnphysicalError as error:
        return str(error)
    return None


def _build_check_inputs(context: CampaignContext, name: str, run: CampaignRun) -> RunInputs:
    time_fs, model_path = context.settings.check.time, context.directory.model_path
    options = RunOptions.from_options(
        mixture=serialize_mixture(run.mixture),
        density=run.density,
        keep_velocities=False,
        allow_extrapolation=True,  # the check must reach its end, even with a high deviation
        temperature=run.temperature,
        time=f"{time_fs}fs",
        timestep=f"{context.settings.exploration.timestep}fs",
        thermostat="bussi",
        coupling=f"{COUPLING_FS}fs",
        save_every=f"{min(time_fs / 5, 100)}fs",
        seed=context.config.derive_seed(name),
    )
    return RunInputs(options.check_consistency(), load_model(model_path), str(model_path), None)


def _add_failure_candidates(context: CampaignContext, run_path: Path) -> None:
    """Mark the last round as not converged, and add clusters from before the failure to it."""
    index = len(context.record.rounds) - 1
    if explored := context.record.rounds[index].explored:
        explored.agreed = False
    if not (run_path / "failure.extxyz").exists():  # it failed in thermalization, or on its labels
        return
    (last_frame,) = read_structures(run_path / "failure.extxyz")
    earlier_frames = read_structures(run_path / "start.extxyz")[:1]
    if any(run_path.glob("trajectory/*.h5md")):
        earlier_frames = list(iterate_structures(Trajectory([run_path])))[:-3:-1]
    if np.isfinite(last_frame.positions).all():
        positions = [frame.positions for frame in (last_frame, *earlier_frames)]
        clusters = extract_failure_clusters(last_frame, positions, context.config.candidate_limits)
        path = context.get_round_path(index, "candidates.extxyz")
        write_frames(path, read_clusters(path) + clusters)


def _select_check_clusters(
    context: CampaignContext, name: str, run_path: Path, count: int, output_path: Path
) -> None:
    """Select by class, so that radicals count as much as the fuel."""
    selection = SelectionConfig(
        cutoff=context.settings.selection.cutoff,
        max_atoms=context.config.max_atoms,
        per_class=count,
        per_group=1,
        method="classes",
    )
    selector = ClusterSelector(selection, np.random.default_rng(context.config.derive_seed(name)))
    for frame in iterate_structures(Trajectory([run_path])):
        selector.add_frame(frame)
    labels = context.collect_labels(len(context.record.rounds) - 1)
    write_frames(output_path, selector.select_clusters(SpectrumSet(x.atoms for x in labels), count))
