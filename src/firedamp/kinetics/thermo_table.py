"""Computed thermochemistry of a list of species, and the files that `compute_thermo` writes."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD
from firedamp.chemistry.species import Species
from firedamp.kinetics.species_matching import STANDARD_TEMPERATURE
from firedamp.kinetics.species_thermo import SpeciesThermo
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.parallel.executor import Executor
from firedamp.utils.atomic_io import write_text
from firedamp.utils.errors import CalculationError, InputError
from firedamp.utils.progress import TaskProgress

TABLE_FILE, SPECIES_FILE, CACHE_DIRECTORY = "thermochemistry.csv", "species.yaml", "cache"
_COLUMNS = [
    *("name", "smiles", "enthalpy_298_kJ_mol", "entropy_298_J_mol_K", "heat_capacity_298_J_mol_K"),
    *("enthalpy_uncertainty_kJ_mol", "level", "note"),
]
# Per cubed heavy atom, on one core.
_ESTIMATED_SECONDS = {"model": 0.005, "dft": 0.05, "ccsd(t)": 10.0}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ComputedThermo:
    """The result of `compute_thermo`.

    Attributes:
        table: One row for each species, in the order given, as in `path`.
        failures: The reason for each species that has no values, by name.
        path: thermochemistry.csv.
        species_path: species.yaml, with Cantera's entries of the species.
    """

    table: pd.DataFrame
    failures: dict[str, str]
    path: Path
    species_path: Path


def check_output_directory(directory: Path) -> None:
    """Raise `InputError` if results would replace files that an earlier call did not write."""
    if directory.is_file():
        raise InputError(f"`out` {directory} is a file; expected a directory.")
    for name in TABLE_FILE, SPECIES_FILE:
        if (directory / name).exists() and not (directory / CACHE_DIRECTORY).is_dir():
            raise InputError(f"{directory / name} already exists. Give `out` another directory.")


def estimate_seconds(level: str, species: Sequence[Species]) -> float:
    """Return the order of magnitude of the time for `species` on one core."""
    heavy_counts = (one.composition.total() - one.composition["H"] for one in species)
    return _ESTIMATED_SECONDS[level] * sum(count**3 for count in heavy_counts)


def compute_thermo_table(
    context: TheoryContext,
    species: Sequence[Species],
    directory: Path,
    executor: Executor,
    progress: Callable[[TaskProgress], None],
) -> ComputedThermo:
    """Compute `species`, and write the table and Cantera's entries into `directory`.

    Raises:
        CalculationError: No species has a result.
    """
    distinct = list(dict.fromkeys(species))
    results: dict[Species, SpeciesThermo | CalculationError] = {}
    for index, result in executor.run_tasks([partial(_try_species, context, s) for s in distinct]):
        results[distinct[index]] = result
        text = f"{len(results)} of {len(distinct)} species"
        progress(TaskProgress("Thermochemistry", len(results) / len(distinct), text))
    failures = {s.name: str(r) for s, r in results.items() if isinstance(r, CalculationError)}
    if all(isinstance(result, CalculationError) for result in results.values()):
        raise CalculationError(" ".join(failures.values()))
    rows: dict[Species, dict[str, Any]] = {}
    entries: dict[str, dict[str, Any]] = {}
    for one in distinct:
        result = results[one]
        rows[one] = {"name": one.name, "smiles": one.smiles, "level": context.level}
        if isinstance(result, CalculationError):
            rows[one]["note"] = str(result)
            logger.warning("%s", result)
        else:
            rows[one] |= _tabulate_values(result) | {"note": _describe_deviation(context, result)}
            name = f"{one.name}-{len(entries) + 1}" if one.name in entries else one.name
            entries[name] = _create_species_entry(context, one, result, rows[one]["note"])
            if rows[one]["note"]:
                logger.warning("%s: %s", one.name, rows[one]["note"])
    table = pd.DataFrame([rows[one] for one in species], columns=_COLUMNS).round(2)
    document = {"species": [{"name": name} | entry for name, entry in entries.items()]}
    write_text(
        directory / SPECIES_FILE, yaml.dump(document, default_flow_style=None, sort_keys=False)
    )
    write_text(directory / TABLE_FILE, table.to_csv(index=False))
    return ComputedThermo(table, failures, directory / TABLE_FILE, directory / SPECIES_FILE)


def _try_species(context: TheoryContext, species: Species) -> SpeciesThermo | CalculationError:
    try:
        return context.get_thermo(species, use_evaluated=False)
    except CalculationError as error:
        return error


def _tabulate_values(thermo: SpeciesThermo) -> dict[str, Any]:
    return {
        "enthalpy_298_kJ_mol": thermo.formation_enthalpy,
        "entropy_298_J_mol_K": thermo.standard_entropy,
        "heat_capacity_298_J_mol_K": thermo.polynomials.cp(STANDARD_TEMPERATURE) / 1e3,
        "enthalpy_uncertainty_kJ_mol": thermo.uncertainty,
    }


def _describe_deviation(context: TheoryContext, thermo: SpeciesThermo) -> str:
    if thermo.deviation <= DEVIATION_THRESHOLD:
        return ""
    consequence = (
        "The enthalpy is unreliable; level dft corrects it."
        if context.level == "model"
        else "The geometry and frequencies are still the model's."
    )
    return f"High model deviation, {thermo.deviation:.2f} eV/Å. {consequence}"


def _create_species_entry(
    context: TheoryContext, species: Species, thermo: SpeciesThermo, note: str
) -> dict[str, Any]:
    transport = context.get_transport(species)
    return {
        "composition": dict(species.composition),
        "smiles": species.smiles,
        "thermo": thermo.entry | {"note": f"{thermo.source.capitalize()}. {note}".strip()},
        "transport": transport.entry | {"note": transport.source},
    }
