"""Loads the stored bonds and rows of a run, which may still be in progress, as a `History`."""

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.frame_sampler import FrameSampler, SampledFrame
from firedamp.analysis.run_metadata import ModelSummary, RunMetadata, RunStatus
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.bonds import UPDATE_INTERVAL_FS
from firedamp.md.hyperdynamics.bias import CLOCK_KEY
from firedamp.md.state import Thermo
from firedamp.simulation.cold_start import describe_cold_start, describe_inactivity
from firedamp.simulation.model_checks import get_deviation_notes, get_sel_overflow_notes
from firedamp.simulation.run_directory import RunCheckpoint, RunDirectory
from firedamp.simulation.settings import RunSettings
from firedamp.utils.units import PS

_TEMPERATURE_WINDOW_FS = 2000.0  # for averaging the temperature of a run without a thermostat


def load_run_history(directory: RunDirectory) -> History:
    """Return the history up to the checkpoint in `directory`. Nothing is written."""
    checkpoint, settings = directory.read_checkpoint()
    atoms, snapshot = checkpoint.atoms, checkpoint.snapshot
    frame_sampler = FrameSampler(atoms.numbers, settings.timestep_fs)
    stored = directory.read_history(checkpoint.segment_count, frame_sampler)
    final_frame = SampledFrame(snapshot.arrays["positions"].astype("f4"), checkpoint.periodic_cell)
    frame_sampler.add_snapshot(snapshot.step, final_frame)
    rows = stored.rows | {snapshot.step: snapshot.thermo}
    steps = np.array(list(rows))
    thermo = dict(zip(Thermo._fields, np.transpose(list(rows.values())), strict=True))
    volume = np.full(len(steps), atoms.cell.volume if atoms.pbc.all() else np.nan)
    # The last row is that of the checkpoint, which `conditions` may lack.
    _, stored_times_fs, stored_volumes = stored.get_log("conditions")[: len(steps) - 1].T
    if settings.pressure_bar is not None:
        volume[:-1] = stored_volumes
        thermo["volume_A3"] = volume
    time_fs, physical_times_fs = snapshot.step * settings.timestep_fs, None
    if settings.hyperdynamics:
        time_fs = min(float(snapshot.arrays[CLOCK_KEY]), settings.time_fs)
        physical_times_fs = np.append(stored_times_fs, time_fs)
        thermo["md_time_ps"] = steps * settings.timestep_fs / PS
    changes, pairs = stored.get_log("bond_changes"), checkpoint.initial_bonds
    notes = get_sel_overflow_notes(stored.get_log("past_sel"), settings.timestep_fs)
    notes += get_deviation_notes(stored.get_log("checks"), len(atoms))
    if not len(changes) and (
        note := describe_cold_start(atoms, pairs, settings)
        or describe_inactivity(pairs, settings, snapshot.step)
    ):
        notes.append(note)
    return History(
        name=directory.path.resolve().name,
        numbers=atoms.numbers,
        ids=np.arange(len(atoms)),
        time_unit_fs=settings.timestep_fs,
        has_time=True,
        lifetime=settings.count_steps(DEFAULT_CRITERIA.lifetime),
        spacing_fs=settings.count_steps(UPDATE_INTERVAL_FS) * settings.timestep_fs,
        time_indices=steps,
        steps=steps,
        volume=volume,
        temperature=_compute_temperatures(settings, steps, thermo["temperature_K"]),
        initial_bonds=pairs,
        changes=changes,
        frame_sampler=frame_sampler,
        notes=notes,
        isotopes=checkpoint.isotopes,
        metadata=_build_metadata(directory, settings, checkpoint, time_fs, thermo["pressure_bar"]),
        thermo=thermo,
        deviation_checks=stored.get_log("checks"),
        high_deviation_atoms=stored.get_log("suspects"),
        physical_times_fs=physical_times_fs,
    )


def _compute_temperatures(
    settings: RunSettings, steps: np.ndarray, measured: np.ndarray
) -> np.ndarray:
    """The thermostat's target at each of `steps`, or else a moving average of `measured`."""
    time_fs = steps * settings.timestep_fs
    if settings.thermostat != "none":
        endpoints = settings.temperature, settings.ramp_to or settings.temperature
        return np.interp(time_fs, [0, settings.ramp_time_fs or 1], endpoints)
    start = np.searchsorted(time_fs, time_fs - _TEMPERATURE_WINDOW_FS / 2)
    stop = np.searchsorted(time_fs, time_fs + _TEMPERATURE_WINDOW_FS / 2)
    totals = np.append(0, measured.cumsum())
    return (totals[stop] - totals[start]) / (stop - start)


def _summarize_potential(directory: RunDirectory, checkpoint: RunCheckpoint) -> ModelSummary:
    if calculator_name := checkpoint.options.calculator:
        elements = sorted(checkpoint.atoms.symbols.species())
        return ModelSummary(preset=calculator_name, elements=elements, level="unknown", members=1)
    model = directory.read_model(checkpoint.model_fingerprint)
    return ModelSummary(
        preset=model.card.architecture.preset,
        elements=model.card.elements,
        level=model.card.level,
        members=len(model.members),
    )


def _build_metadata(
    directory: RunDirectory,
    settings: RunSettings,
    checkpoint: RunCheckpoint,
    time_fs: float,
    pressures: np.ndarray,
) -> RunMetadata:
    step, failure = checkpoint.snapshot.step, directory.read_failure()
    status: RunStatus = "finished" if time_fs >= settings.stop_time_fs else "stopped"
    time_ns, mean_pressure = time_fs / PS / 1000, float(pressures.mean())
    return RunMetadata(
        system=settings.system,
        status="failed" if failure else status,
        failure=failure,
        closest_approach_A=checkpoint.snapshot.closest_approach,
        wall_time_s=checkpoint.wall_time_s,
        ns_per_day=86400 * time_ns / checkpoint.wall_time_s if step else None,
        settings=settings.model_dump(),
        model=_summarize_potential(directory, checkpoint),
        measured_pressure_bar=None if np.isnan(mean_pressure) else mean_pressure,
    )
