"""The size of each run's report, the CPU time to write it, and its fraction of hashed names.

python benchmarks/report_size.py DIRECTORY... [--time-ps 1000]

With --time-ps, a shorter run is played backwards and forwards in turn until it is that long. It
then has the rows of a real run, and more events, since its most reactive part repeats.
"""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from tables import print_header, print_row

from firedamp.analysis.bond_history import History, align_time_origins
from firedamp.chemistry.species import HASH_SUFFIX
from firedamp.kinetics.bundled_references import GRI
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.run_page import write_run_report
from firedamp.simulation.history_sources import load_directory_histories


def extend_history(history: History, time_ps: float) -> History:
    length, stop = history.time_indices[-1], 1000 * time_ps / history.time_unit_fs

    def extend_log(log: np.ndarray, reversed_log: np.ndarray | None = None) -> np.ndarray:
        """The first column of `log` holds time indices."""
        backward = (log if reversed_log is None else reversed_log)[::-1].copy()
        backward[:, 0] = length - backward[:, 0]
        parts = [(log, backward)[index % 2].copy() for index in range(int(stop // length) + 1)]
        for index, part in enumerate(parts):
            part[:, 0] += index * (length + 1)
        extended = np.concatenate(parts)
        return extended[extended[:, 0] <= stop]

    columns = history.time_indices, history.volume, history.temperature, *history.thermo.values()
    steps, volume, temperature, *thermo = extend_log(np.column_stack(columns)).T
    return replace(
        history,
        time_indices=steps.astype(int),
        steps=steps.astype(int),
        volume=volume,
        temperature=temperature,
        thermo=dict(zip(history.thermo, thermo, strict=True)),
        changes=extend_log(history.changes, history.changes ^ [0, 0, 0, 1]),
        deviation_checks=extend_log(history.deviation_checks),
        high_deviation_atoms=extend_log(history.high_deviation_atoms),
    )


def measure_report(directory: Path, time_ps: float | None) -> None:
    histories, summary_entries = load_directory_histories(directory)
    if time_ps:
        histories = [extend_history(history, time_ps) for history in histories]
    start = time.process_time()
    reference = ReferenceMechanism(GRI)
    analysis = RunAnalysis(align_time_origins(histories), reference, summary_entries)
    analysed = time.process_time()
    with TemporaryDirectory() as scratch:
        write_run_report(path := Path(scratch, "report.html"), analysis)
        megabytes = path.stat().st_size / 1e6
    print_row(
        f"{analysis.summary['system']}, {analysis.summary['time_ps']:g} ps",
        len(analysis.species),
        analysis.summary["reactions"],
        analysis.summary["events"],
        sum(bool(HASH_SUFFIX.search(name)) for name in analysis.species),
        f"{megabytes:.1f}",
        f"{analysed - start:.1f}",
        f"{time.process_time() - analysed:.1f}",
    )


def main(directories: list[Path], time_ps: float | None = None) -> None:
    counts = "Species", "Reactions", "Events", "Hashes"
    print_header("Run", *counts, "MB", "Analysis (s)", "Report (s)")
    for directory in directories:
        measure_report(directory, time_ps)


if __name__ == "__main__":
    typer.run(main)
