"""Reconciles the options of `analyze` with the runs that its sources are from."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.pooling import get_threshold_options
from firedamp.analysis.trajectory_analysis import TrajectoryOptions
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.io.trajectory_files import find_source_run
from firedamp.simulation.history_sources import load_directory_histories
from firedamp.utils.errors import InputError


def apply_run_clock(sources: Sequence[Path], options: TrajectoryOptions) -> TrajectoryOptions:
    """Return `options`, with the two clocks of the hyperdynamics run that `sources` are from.

    Its bonds must be followed in MD time, and the results that the boost distorts left blank.
    """
    if path := find_source_run(sources):
        from firedamp.simulation.run_directory import RunDirectory

        with suppress(InputError):  # the trajectory of a damaged run can still be analysed
            if (stored := RunDirectory(path).read_run_options()).hyperdynamics:
                clock = {"timestep_fs": stored.get_value("timestep"), "frame_time_fs": None}
                return options.model_copy(update=clock | {"is_biased": True})
    return options


def load_histories_to_pool(
    directories: Sequence[Path], options: TrajectoryOptions, *, has_trajectory: bool
) -> list[History]:
    """Load the histories in `directories` for a new analysis.

    Args:
        directories: Of runs, ensembles or analyses.
        options: Those of the analysis. A history without a temperature receives theirs.
        has_trajectory: Whether the pool also includes trajectory files.

    Raises:
        InputError: `options` ask for bond criteria other than those of a stored history.
    """
    requested = {
        "lifetime": round(options.lifetime_fs, 3),
        "form_at": options.form_at,
        "break_at": options.break_at,
    }
    has_custom_criteria = options.bond_criteria != DEFAULT_CRITERIA
    histories = [h for path in directories for h in load_directory_histories(path).histories]
    for history in histories:
        if has_custom_criteria and get_threshold_options(history) != requested:
            raise InputError(
                f"{history.name} holds bonds that are already found. For another `lifetime`, "
                "`form_at` or `break_at`, analyse the trajectory itself; a run has it in the "
                "subdirectory trajectory/."
            )
        if history.bond_thresholds is None and len(histories) + has_trajectory > 1:
            history.notes.append(
                f"The stored analysis of {history.name} does not record `form_at` and `break_at`. "
                "They were assumed to be those of the other runs."
            )
        if np.isnan(history.temperature).any():
            history.temperature = options.compute_temperatures(history.time_indices)
        elif options.temperature not in (None, history.temperature[0]) and not has_trajectory:
            history.notes.append(f"{history.name} keeps its own temperature.")
    return histories
