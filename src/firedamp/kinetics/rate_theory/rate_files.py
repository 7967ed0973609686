"""The rate constant of one equation as it was written, and the files that `compute_rate` writes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from ase import Atoms

from firedamp.analysis.rates import get_rate_units
from firedamp.chemistry.species import Species
from firedamp.io.extxyz_writer import format_extxyz_frame
from firedamp.kinetics.rate_theory.equations import Equation
from firedamp.kinetics.rate_theory.equilibrium import orient_rate
from firedamp.kinetics.rate_theory.reaction import compute_reaction
from firedamp.kinetics.rate_theory.reference_rates import compute_reference_rate_constants
from firedamp.kinetics.rate_theory.results import (
    ReactionChannel,
    ReactionRate,
    ReactionRequest,
    SpinForbiddenError,
)
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.utils.atomic_io import write_text
from firedamp.utils.errors import InputError

TABLE_FILE, SADDLES_FILE = "rates.csv", "saddles.extxyz"
_COLUMNS = (
    *("equation", "temperature_K", "pressure_bar", "k", "k_units", "method"),
    "uncertainty_factor",
)


@dataclass(frozen=True)
class ComputedRate:
    """The result of `compute_rate`.

    Attributes:
        table: One row for each temperature and pressure, as in `path`.
        bath: The name of the bath gas.
        channels: The saddle points, the fastest first.
        warnings: Sentences on what makes the rate less reliable than usual.
        path: rates.csv.
    """

    table: pd.DataFrame
    bath: str
    channels: tuple[ReactionChannel, ...]
    warnings: tuple[str, ...]
    path: Path


def check_output_directory(directory: Path) -> None:
    """Raise `InputError` if results would replace files that `compute_rate` did not write."""
    if directory.is_file():
        raise InputError(f"`out` {directory} is a file; expected a directory.")
    table, header = directory / TABLE_FILE, ",".join(_COLUMNS).encode()
    is_own = table.is_file() and table.read_bytes().splitlines()[:1] == [header]
    for path in table, directory / SADDLES_FILE:
        if path.exists() and not (is_own and not (directory / "mechanism.yaml").exists()):
            raise InputError(f"{path} already exists. Give `out` another directory.")


def compute_equation_rate(
    context: TheoryContext,
    equation: Equation,
    temperatures: np.ndarray,
    pressures: np.ndarray,
    bath: Species,
) -> ReactionRate:
    """Return `compute_reaction` for `equation`, in the direction in which it is written."""
    request = ReactionRequest(*equation.get_smiles())
    rate = compute_reaction(context, request, temperatures, pressures, bath.smiles)
    return orient_rate(context, rate, request.reactants)


def look_up_forbidden_rate(
    error: SpinForbiddenError,
    source: Path | str,
    equation: Equation,
    temperatures: np.ndarray,
    pressures: np.ndarray,
    bath: Species,
) -> ReactionRate:
    """Return the rate that the mechanism `source` gives a step, or raise `error` with a hint."""
    reference = ReferenceMechanism(source)
    values = compute_reference_rate_constants(reference, equation, temperatures, pressures, bath)
    if values is None:
        raise SpinForbiddenError(
            f"{error} {reference.name} has no rate for it; give `reference` a mechanism that has."
        ) from None
    return ReactionRate(
        *equation.get_smiles(),
        temperatures,
        pressures,
        values,
        f"reference {reference.name} (spin-forbidden; not computed)",
        uncertainty_factor=np.nan,
        reaction_energy=np.nan,
        warnings=(f"{error} The rate is that of {reference.name}.",),
    )


def write_rate_files(
    directory: Path, equation: Equation, rate: ReactionRate, bath: Species
) -> ComputedRate:
    """Write the table of `rate` into `directory`, and its saddle points if it has any."""
    temperatures, pressures = np.meshgrid(rate.temperatures, rate.pressures, indexing="ij")
    columns = (
        str(equation),
        temperatures.ravel(),
        pressures.ravel(),
        [float(f"{value:.5g}") for value in rate.rate_constants.ravel()],
        get_rate_units(len(equation.reactants)),
        rate.method,
        rate.compute_uncertainty_factors().repeat(len(rate.pressures)).round(1),
    )
    table = pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))
    text = table.assign(k=table["k"].map("{:.4e}".format)).to_csv(index=False)
    write_text(directory / TABLE_FILE, text)
    if rate.channels:
        write_text(directory / SADDLES_FILE, "".join(map(_format_saddle, rate.channels)))
    else:
        (directory / SADDLES_FILE).unlink(missing_ok=True)  # it would be another step's
    return ComputedRate(table, bath.name, rate.channels, rate.warnings, directory / TABLE_FILE)


def _format_saddle(channel: ReactionChannel) -> str:
    info = {
        "barrier_eV": round(float(channel.barrier), 4),
        "imaginary_wavenumber": round(float(channel.imaginary_wavenumber), 1),
    }
    return format_extxyz_frame(Atoms(channel.numbers, channel.positions), info).decode()
