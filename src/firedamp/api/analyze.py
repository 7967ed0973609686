"""`firedamp analyze`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import PathLike, ThreadsOption, TopologyOption, to_paths
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback, ignore_progress
from firedamp.utils.units import parse_time

if TYPE_CHECKING:
    from firedamp.api.results import Results

_STOP_MESSAGE = "Stopped. Give the same command again to repeat the analysis."


@document_parameters
def analyze(
    sources: Annotated[
        Sequence[PathLike] | PathLike,
        "The files of one trajectory, in order; or directories from `burn` or `analyze`, to pool.",
    ],
    *,
    out: Annotated[PathLike, "The directory for the results."],
    elements: Annotated[
        str | None, "The element of each bare atom type: C,H,O or 1=C,2=H,3=O."
    ] = None,
    timestep: Annotated[str | None, "One MD step, for a file that numbers its steps."] = None,
    frame_time: Annotated[str | None, "The time between frames, for one that does not."] = None,
    cell: Annotated[
        PathLike | None,
        "For a file without one: an edge in Å, three, three with three angles, or CP2K's .cell.",
    ] = None,
    topology: TopologyOption = None,
    frames: Annotated[
        str | slice | None, "START:STOP:STRIDE, counted from 0 as in Python: 100:, :500 or ::10."
    ] = None,
    temperature: Annotated[float | None, "In K, for the comparison with the reference."] = None,
    ramp_to: Annotated[float | None, "The last frame's, if it changed steadily."] = None,
    reference: Annotated[
        PathLike | None, "A mechanism to compare with; by default, one of Cantera's for the fuel."
    ] = None,
    lifetime: Annotated[
        str, "How long a bond or a molecule must last to count."
    ] = f"{DEFAULT_CRITERIA.lifetime:g}fs",
    form_at: Annotated[
        float, "Atoms bond within this many sums of their radii."
    ] = DEFAULT_CRITERIA.formation_ratio,
    break_at: Annotated[float, "A bond breaks beyond this many."] = DEFAULT_CRITERIA.breaking_ratio,
    reacnetgenerator: Annotated[bool, "Also write its .species and .reactionabcd."] = False,
    threads: ThreadsOption = None,
    progress: ProgressCallback = None,
) -> "Results":
    """Find the species, reactions, rate constants and mechanism in any reactive trajectory.

    Args:
        progress: Called with the fraction of the trajectory that has been read.

    Returns:
        The tables, figures and summary, which are also written to `out`.

    Raises:
        InputError: An argument or a file cannot be used, or the runs cannot be pooled.
    """
    from firedamp.analysis.bond_history import align_time_origins
    from firedamp.analysis.history_io import save_histories
    from firedamp.analysis.trajectory_analysis import TrajectoryOptions, analyze_trajectory_files
    from firedamp.api.results import Results
    from firedamp.backends.jit import resolve_thread_count
    from firedamp.io.reacnetgenerator import REACTIONS_FILE, SPECIES_FILE
    from firedamp.io.result_files import RESULT_FILES
    from firedamp.io.trajectories import parse_frame_selection
    from firedamp.kinetics.reference import ReferenceMechanism
    from firedamp.kinetics.reference_archive import REFERENCE_FILE, save_reference
    from firedamp.kinetics.reference_selection import list_initial_species, select_reference
    from firedamp.kinetics.run_analysis import RunAnalysis
    from firedamp.report.reacnetgenerator_export import export_reacnetgenerator
    from firedamp.report.results import write_analysis
    from firedamp.report.staging import check_output_directory, stage_outputs
    from firedamp.simulation.analysis_sources import apply_run_clock, load_histories_to_pool
    from firedamp.simulation.history_sources import (
        ANALYSIS_FILE,
        COMPLETION_MARKERS,
        contains_history,
    )
    from firedamp.utils.signals import raise_on_stop_signal

    options = TrajectoryOptions.from_options(
        timestep_fs=None if timestep is None else parse_time(timestep, "timestep"),
        frame_time_fs=None if frame_time is None else parse_time(frame_time, "frame_time"),
        temperature=temperature,
        ramp_to=ramp_to,
        form_at=form_at,
        break_at=break_at,
        lifetime_fs=parse_time(lifetime, "lifetime"),
    )
    if ramp_to is not None and temperature is None:
        raise InputError("`ramp_to` needs `temperature`, that of the first frame.")
    if options.break_at < options.form_at:
        raise InputError(f"`break_at` cannot be less than `form_at`: {break_at} < {form_at}.")
    threads = resolve_thread_count(threads)
    paths, directory = to_paths(sources), Path(out).expanduser()
    outputs = [*RESULT_FILES, *COMPLETION_MARKERS, REFERENCE_FILE, SPECIES_FILE, REACTIONS_FILE]
    check_output_directory(directory, outputs, "The analysis")
    mechanism = None if reference is None else ReferenceMechanism(reference)  # fails early
    files = [path for path in paths if not contains_history(path)]
    directories = [path for path in paths if path not in files]
    if directories and frames is not None:
        raise InputError(
            f"`frames` selects from trajectory files, but {directories[0]} holds bonds that are "
            "already found. For a run, give its subdirectory trajectory/."
        )
    histories = load_histories_to_pool(directories, options, has_trajectory=bool(files))
    if reacnetgenerator and (run_count := len(histories) + bool(files)) > 1:
        raise InputError(f"`reacnetgenerator` takes one run, not {run_count}: its files hold one.")
    if files or not histories:
        with raise_on_stop_signal(_STOP_MESSAGE):
            callback = progress or ignore_progress
            history = analyze_trajectory_files(
                files,
                apply_run_clock(files, options),
                threads,
                callback,
                elements=elements,
                cell=cell,
                topology=topology,
                frames=parse_frame_selection(frames),
            )
            histories.append(history)
    elif (elements, timestep, frame_time, cell, topology) != (None,) * 5:
        histories[0].notes.append("Stored runs keep their own elements, times and cells.")
    if reference is None:
        reference = select_reference(list_initial_species(histories))
    mechanism = mechanism or ReferenceMechanism(reference)
    analysis = RunAnalysis(align_time_origins(histories), mechanism)
    with (
        raise_on_stop_signal(_STOP_MESSAGE),
        stage_outputs(directory, outputs, "The analysis") as staging_directory,
    ):
        save_histories(staging_directory / ANALYSIS_FILE, histories)
        save_reference(staging_directory, mechanism, reference)
        if reacnetgenerator:
            export_reacnetgenerator(staging_directory, analysis)
        write_analysis(staging_directory, analysis)
    return Results(directory, analysis)
