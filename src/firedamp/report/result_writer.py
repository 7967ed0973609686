"""The CSV, GraphML, mechanism and JSON files of an analysis."""

import csv
import heapq
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from io import StringIO
from pathlib import Path

import numpy as np
from ase.data import chemical_symbols

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Bond
from firedamp.analysis.largest_cluster import RING_SIZES
from firedamp.analysis.network import build_species_graph
from firedamp.analysis.rates import Row
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.csv_tables import format_cell, write_csv, write_table
from firedamp.utils.atomic_io import replace_atomically, write_text

_RATE_COLUMNS = ("equation", "count", "k", "k_low", "k_high", "k_units", "temperature_K")
_REFERENCE_COLUMNS = ("k_reference", "extrapolated")
_FLAG_COLUMNS = ("k_blank_reason", "high_deviation")
_NET_COLUMNS = ("reverse_count", "net_count", "known")
_FIT_COLUMNS = ("A", "Ea", "Ea_low", "Ea_high", "A_low", "A_high", "A_reference", "Ea_reference")
_GROUP_COLUMNS = ("group", "temperature_K")
_DELAY_COLUMNS = ("mean_ps", "low_ps", "high_ps", "median_ps")
_POOL_COLUMNS = {
    "runs": (
        "run",
        "name",
        *_GROUP_COLUMNS,
        "seed",
        "status",
        "atoms",
        "time_ps",
        "ignition_delay_ps",
    ),
    "ignition": (*_GROUP_COLUMNS, "fuel", "runs", "ignited", *_DELAY_COLUMNS),
    "curves": (*_GROUP_COLUMNS, "species", "time_ps", "runs", "mean", "low", "high"),
}
COLUMNS = {
    "reactions": (
        *_RATE_COLUMNS,
        *_NET_COLUMNS,
        *_REFERENCE_COLUMNS,
        "spin_forbidden",
        *_FIT_COLUMNS,
        "thermal_count",
        *_FLAG_COLUMNS,
        "surface_fraction",
    ),
    "rates": (
        *_RATE_COLUMNS,
        "lowest_K",
        "highest_K",
        "exposure",
        *_REFERENCE_COLUMNS,
        *_FLAG_COLUMNS,
        "surface_fraction",
    ),
    "events": ("time_ps", "equation", "atoms", "broken", "formed", "step", "run"),
    "flux": ("element", "source", "target", "atoms", "net_atoms"),
    "rare_species": ("time_ps", "species", "count"),
    "decay": (
        *_GROUP_COLUMNS,
        *("fuel", "consumed", "k", "k_low", "k_high", "half_life_ps", "first_order"),
        "k_blank_reason",
    ),
    "yields": (*_GROUP_COLUMNS, "species", "conversion", "molar_yield", "mass_yield"),
    "largest_cluster": (
        *("time_ps", "species", "atoms", "carbon_atoms", "c_h_ratio"),
        *(f"rings_{size}" for size in RING_SIZES),
        "run",
    ),
    **_POOL_COLUMNS,
}
_MAX_LISTED_ATOMS = 1000  # of an event; above that, only those whose bonds changed


def get_table_rows(table: str, analysis: RunAnalysis) -> Iterable[Row]:
    """Return the rows of `table`, a key of `COLUMNS`, as dictionaries by column name."""
    if table == "reactions":
        return analysis.reaction_rows
    if table in ("runs", "ignition", "decay"):
        return analysis.summary[table]
    if table == "yields":
        return analysis.conversion.iterate_yield_rows()
    if table == "largest_cluster":
        return analysis.conversion.iterate_cluster_rows()
    if table == "curves":
        return _iterate_curve_rows(analysis)
    if table == "rare_species":
        return _list_rare_species_changes(analysis)
    if table == "rates":
        windows = analysis.rates.rows.values() if analysis.rates else ()
        return (row for rows in windows for row in rows)
    if table == "events":
        runs = [
            _iterate_event_rows(history, run) for run, history in enumerate(analysis.histories, 1)
        ]
        return heapq.merge(*runs, key=lambda row: row["time_ps"] or 0)
    return (
        dict(zip(COLUMNS[table], (element, a, b, atoms, atoms - flux.atoms[b, a]), strict=True))
        for element, flux in analysis.fluxes.items()
        for (a, b), atoms in flux.atoms.most_common()
    )


def get_thermo_columns(analysis: RunAnalysis) -> dict[str, np.ndarray]:
    """Return the columns of `thermo.csv`; empty unless `analysis` is of one firedamp run."""
    history, *others = analysis.histories
    if others or not history.thermo:
        return {}
    return {"time_ps": history.get_times(history.time_indices), **history.thermo}


def get_lump_columns(analysis: RunAnalysis) -> dict[str, np.ndarray]:
    """Return the mass fraction of each carbon-number class, at the times of `species.csv`."""
    populations = analysis.populations
    return analysis.conversion.lumps.compute_fractions(populations, populations.times)


def write_tables(directory: Path, analysis: RunAnalysis) -> None:
    """Write all result files of `analysis` except the report into `directory`, each atomically."""
    import networkx as nx

    for table, columns in COLUMNS.items():
        if table in _POOL_COLUMNS and not analysis.groups:
            continue
        if table == "rare_species" and not analysis.rare_species:
            continue
        if table == "curves":
            _write_curves(directory / "curves.csv", analysis)
            continue
        write_table(directory / f"{table}.csv", columns, get_table_rows(table, analysis))
    if thermo := get_thermo_columns(analysis):
        values = np.column_stack([c.round(9 if n == "time_ps" else 6) for n, c in thermo.items()])
        blank = np.array(None)  # the pressure of an open system
        write_csv(directory / "thermo.csv", list(thermo), np.where(np.isnan(values), blank, values))
    _write_species(directory / "species.csv", analysis)
    lumps, times = get_lump_columns(analysis), analysis.populations.times
    lump_rows = zip(
        times.tolist() if analysis.has_time else [None] * len(times),
        *(column.tolist() for column in lumps.values()),
        strict=True,
    )
    write_csv(directory / "lumps.csv", ["time_ps", *lumps], lump_rows)
    with replace_atomically(directory / "network.graphml") as temporary_path:
        nx.write_graphml_xml(
            build_species_graph(analysis.species_rows, analysis.fluxes), temporary_path
        )
    analysis.mechanisms.write_files(directory)
    write_text(directory / "summary.json", json.dumps(analysis.summary, indent=2) + "\n")


def _iterate_curves(analysis: RunAnalysis) -> Iterator[tuple[tuple, list[tuple], Iterator[tuple]]]:
    """Yield each curve's (group, temperature, species), (time, runs) and (mean, low, high)."""
    for group in analysis.groups if analysis.has_time else ():
        runs = group.get_coverage_mask(group.times).sum(axis=0)
        points = list(zip(group.times.tolist(), runs.tolist(), strict=True))
        for name in analysis.populations.names:
            curve = group.compute_mean_counts(name, group.times).round(6)
            columns = np.where(np.isnan(curve), np.array(None), curve).tolist()
            yield (group.label, group.temperature, name), points, zip(*columns, strict=True)


def _iterate_curve_rows(analysis: RunAnalysis) -> Iterator[Row]:
    for key, points, counts in _iterate_curves(analysis):
        for point, count in zip(points, counts, strict=True):
            yield dict(zip(COLUMNS["curves"], key + point + count, strict=True))


def _write_curves(path: Path, analysis: RunAnalysis) -> None:
    """Cache the formatted cells: there can be millions of rows, but few distinct values."""

    @cache
    def format_cells(cells: tuple) -> str:
        csv.writer(line := StringIO(), lineterminator="").writerow(map(format_cell, cells))
        return line.getvalue()

    with (
        replace_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        file.write(format_cells(COLUMNS["curves"]) + "\n")
        for key, points, counts in _iterate_curves(analysis):
            start = format_cells(key)
            parts = zip(map(format_cells, points), map(format_cells, counts), strict=True)
            file.write("".join([f"{start},{point},{count}\n" for point, count in parts]))


def _iterate_event_rows(history: History, run: int) -> Iterator[Row]:
    events = [event for event in history.species_tracker.events if not event.reaction.is_exchange]
    time_indices, ids = [event.time_index for event in events], history.ids.tolist()
    times = history.get_times(time_indices).tolist()
    is_firedamp_run = bool(history.thermo)  # its time indices are MD steps
    steps = (
        time_indices
        if is_firedamp_run
        else history.steps[np.searchsorted(history.time_indices, time_indices)].tolist()
    )

    def format_bonds(bonds: Sequence[Bond]) -> str:
        ends = ([f"{chemical_symbols[history.numbers[a]]}{ids[a]}" for a in b] for b in bonds)
        return " ".join(map("-".join, ends))

    for event, time, step in zip(events, times, steps, strict=True):
        atoms = event.atoms
        if len(atoms) > _MAX_LISTED_ATOMS:
            atoms = sorted({atom for bond in event.broken + event.formed for atom in bond})
        yield {
            "time_ps": time if history.has_time else None,
            "equation": str(event.reaction),
            "atoms": " ".join(str(ids[atom]) for atom in atoms),
            "broken": format_bonds(event.broken),
            "formed": format_bonds(event.formed),
            "step": step,
            "run": run,
        }


def _list_rare_species_changes(analysis: RunAnalysis) -> Iterator[Row]:
    """Yield a row for each time in `species.csv` at which a rare species' count changes."""
    counts = dict.fromkeys(analysis.rare_species, 0)
    for times, changed in analysis.populations.iterate_constant_intervals(analysis.rare_species):
        for name, count in changed.items():
            if len(times) and count != counts[name]:
                counts[name] = count
                time = float(times[0]) if analysis.has_time else None
                yield {"time_ps": time, "species": name, "count": count}


def _write_species(path: Path, analysis: RunAnalysis) -> None:
    """Stream the rows, most of which repeat the previous counts; the table may exceed memory."""
    names, has_time = analysis.column_species, analysis.has_time
    with (
        replace_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        file.write(",".join(["time_ps", *names]) + "\n")
        cells = dict.fromkeys(names, "")
        for times, changed in analysis.populations.iterate_constant_intervals(names):
            cells.update((name, f",{count}") for name, count in changed.items())
            row_suffix = "".join(cells.values()) + "\n"
            file.writelines(f"{time if has_time else ''}{row_suffix}" for time in times.tolist())
