"""The commands of rate theory, and what each prints."""

import math
import sys
from collections.abc import Callable
from typing import Any

from firedamp.api.build_mechanism import build_mechanism
from firedamp.api.compute_rate import compute_rate
from firedamp.api.compute_thermo import compute_thermo
from firedamp.api.refine_mechanism import refine_mechanism
from firedamp.cli.command_factory import Invocation
from firedamp.cli.training_commands import call_with_progress

_MAX_LISTED_ADDITIONS = 5


def _run_compute_rate(invocation: Invocation) -> None:
    from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE

    computed = call_with_progress(invocation, "Starting.")
    for warning in computed.warnings:
        print(f"Note: {invocation.translate(warning)}", file=sys.stderr)
    first = computed.table.iloc[0]
    print(f"{first.equation}, in {computed.bath}: {first.method}")
    for channel in computed.channels:
        barrier, wavenumber = channel.barrier / KILOJOULE_PER_MOLE, channel.imaginary_wavenumber
        print(f"Saddle point: {barrier:.1f} kJ/mol at 0 K, {wavenumber:.0f}i cm-1")
    print(f"{'T, K':>8}{'P, bar':>10}{'k, ' + first.k_units:>15}{'Uncertainty':>14}")
    for row in computed.table.itertuples():
        factor = "" if math.isnan(row.uncertainty_factor) else f"factor {row.uncertainty_factor:g}"
        print(f"{row.temperature_K:>8g}{row.pressure_bar:>10g}{row.k:>15.2e}{factor:>14}")
    print(f"Table: {computed.path.resolve()}")


def _run_compute_thermo(invocation: Invocation) -> None:
    computed = call_with_progress(invocation, "Starting.")
    print(f"{'At 298.15 K':<18}{'ΔfH, kJ/mol':>16}{'S, J/mol/K':>12}{'cp, J/mol/K':>13}")
    for row in computed.table.dropna(subset="enthalpy_298_kJ_mol").itertuples():
        enthalpy = f"{row.enthalpy_298_kJ_mol:.1f} ± {row.enthalpy_uncertainty_kJ_mol:2.0f}"
        values = f"{row.entropy_298_J_mol_K:>12.1f}{row.heat_capacity_298_J_mol_K:>13.1f}"
        print(f"{row.name:<18}{enthalpy:>16}{values}")
    print(f"Table: {computed.path.resolve()}\nPolynomials: {computed.species_path.resolve()}")


def _run_refine_mechanism(invocation: Invocation) -> None:
    refined = call_with_progress(invocation, "Collecting the reactions.")
    for note in refined.notes:
        print(f"Note: {invocation.translate(note)}", file=sys.stderr)
    counts = refined.reactions.source.value_counts()
    sources = ", ".join(f"{count} {source}" for source, count in counts.items())
    print(f"Species: {refined.gas.n_species}. Reactions by their source: {sources or 'none'}.")
    for row in refined.additions.dropna(subset="rank").head(_MAX_LISTED_ADDITIONS).itertuples():
        print(f"{row.equation} multiplies the ignition delay by {row.delay_ratio:.3g}.")
    print(f"Mechanism: {refined.mechanism.resolve()}\nReport: {refined.report.resolve()}")


def _run_build_mechanism(invocation: Invocation) -> None:
    built = call_with_progress(invocation, "Checking the settings.")
    for note in built.notes:
        print(f"Note: {invocation.translate(note)}", file=sys.stderr)
    print(built.outcome)
    for label, factor in built.median_factors.items():
        print(f"Median factor from the measurements, {label}: {factor:.2f}")
    paths = {"Mechanism": built.mechanism, "Reduced": built.reduced}
    for (label, path), counts in zip(paths.items(), built.sizes, strict=True):
        print(f"{label}, with {counts[0]} species and {counts[1]} reactions: {path.resolve()}")
    print(f"Report: {built.report.resolve()}")


COMMANDS: list[tuple[Callable[..., Any], Callable[[Invocation], None]]] = [
    (compute_rate, _run_compute_rate),
    (compute_thermo, _run_compute_thermo),
    (refine_mechanism, _run_refine_mechanism),
    (build_mechanism, _run_build_mechanism),
]
