"""The files of a build: both mechanisms, the tables and the report."""

import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import cantera as ct
import numpy as np
from ase.data import atomic_names, atomic_numbers

from firedamp.analysis.rates import Row
from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.measurements.comparison import IgnitionPredictor, compute_median_factor
from firedamp.kinetics.measurements.points import Measurement
from firedamp.kinetics.reactors.ignition import PASCALS_PER_BAR
from firedamp.kinetics.reactors.reduction import extract_submechanism, reduce_mechanism
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.refinement.assembly import BATH_GASES
from firedamp.kinetics.refinement.mechanism_files import write_chemkin, write_yaml
from firedamp.mechanism_generation.builder import CONVERGED_CHANGE
from firedamp.mechanism_generation.core_simulation import CoreSimulation
from firedamp.mechanism_generation.evaluation import (
    MEASUREMENT_COLUMNS,
    analyze_reactor,
    compare_measurements,
    sweep_delays,
)
from firedamp.mechanism_generation.network import ReactionNetwork
from firedamp.mechanism_generation.settings import BuildSettings, OperatingPoint
from firedamp.mechanism_generation.state import BuildDirectory, BuildRecord
from firedamp.mechanism_generation.tables import (
    DELAY_COLUMNS,
    REACTION_COLUMNS,
    list_delay_rows,
    list_reaction_rows,
)
from firedamp.report.csv_tables import write_table
from firedamp.report.generation.page import write_build_report
from firedamp.report.generation.summary import BuildSummary
from firedamp.report.refinement.tables import REFINEMENT_COLUMNS, iterate_rate_rows
from firedamp.utils.errors import CalculationError
from firedamp.utils.formatting import format_count

FULL, REDUCED = "full", "reduced"
_NOTABLE_SENSITIVITY = 0.05
_MAX_LISTED_EQUATIONS = 3
_REPORT_REACTOR_COUNT = 200  # the time of this many reactors is kept from the reduction
_SWEEP_REACTOR_COUNT = 33  # of each mechanism
_ONE_SECOND_SPECIES_COUNT = 400  # a reactor's time grows about with the square of the species count
_MIN_REFERENCE_SECONDS = 60.0  # the reference is simulated for this long even after the deadline


def estimate_reference_seconds(reference: ReferenceMechanism, measurement_count: int) -> float:
    """Return the time that `write_outputs` needs to simulate `reference`."""
    reactor_seconds = (reference.gas.n_species / _ONE_SECOND_SPECIES_COUNT) ** 2
    return (_SWEEP_REACTOR_COUNT + measurement_count) * reactor_seconds


def describe_scope(settings: BuildSettings) -> str:
    """Return the first sentence of a mechanism's header."""
    temperature, pressure, phi = (
        " to ".join(f"{value:g}" for value in sorted(set(bounds)))
        for bounds in (settings.temperature, settings.pressure, settings.phi)
    )
    fuel = " + ".join(species.name for species in settings.fuel_fractions)
    return f"Built by firedamp for {fuel} at {temperature} K, {pressure} bar and phi {phi}."


def write_unfinished_mechanism(
    settings: BuildSettings, network: ReactionNetwork, directory: BuildDirectory
) -> None:
    """Write the present core as mechanism.yaml, so that a killed build leaves a mechanism."""
    core = network.assemble_core(f"{describe_scope(settings)} The build has not finished.")
    _write_mechanism(core.assembled.gas, directory.mechanism_path, settings, core.assembled.names)


def write_outputs(
    settings: BuildSettings,
    network: ReactionNetwork,
    directory: BuildDirectory,
    record: BuildRecord,
    reference: ReferenceMechanism,
    measurements: Sequence[Measurement],
    deadline: float,
) -> BuildSummary:
    """Write every result file.

    The reduction and the reference's reactors stop early to meet `deadline` (`time.monotonic`).

    Raises:
        CalculationError: The mechanism ignites nowhere in the ranges of `settings`.
    """
    outcome = _describe_outcome(settings, record)
    core = network.assemble_core(f"{describe_scope(settings)} {outcome}")
    gas, names, fuels = core.assembled.gas, core.assembled.names, list(settings.fuel_fractions)
    _write_mechanism(gas, directory.mechanism_path, settings, names)
    notes = write_chemkin(gas, directory.path) + sorted(network.ambiguities)
    start, points = time.monotonic(), settings.list_operating_points(6, 3)
    simulation = CoreSimulation(core, points, fuels)
    if np.isnan(simulation.delays).all():
        raise CalculationError(
            f"{directory.mechanism_path} does not ignite {settings.fuel!r} anywhere in the ranges. "
            "Raise `temperature` or `max_hours`."
        )
    report_seconds = _REPORT_REACTOR_COUNT * (time.monotonic() - start) / len(points)
    report_seconds += estimate_reference_seconds(reference, len(measurements))
    reduced, reduction_error = _reduce_core(settings, simulation, deadline - report_seconds)
    _write_mechanism(reduced, directory.reduced_path, settings, names)

    reference_deadline = max(deadline, time.monotonic() + _MIN_REFERENCE_SECONDS)
    reference_predictor = IgnitionPredictor(
        reference.gas, reference.species_index, reference_deadline
    )
    predictors = {
        FULL: IgnitionPredictor(gas),
        REDUCED: IgnitionPredictor(reduced),
        reference.name: reference_predictor,
    }
    mixture = settings.create_mixture(settings.central_phi)
    temperatures, pressures = settings.list_temperatures, settings.list_pressures
    central_pressure = float(np.sqrt(np.prod(settings.pressure)))
    ends = [OperatingPoint(kelvin, central_pressure, mixture) for kelvin in temperatures(2)]
    element = next(
        e for e in "CNHS" if any(e in s.composition for s in settings.reactive_components)
    )
    reaction_rows = list_reaction_rows(network, simulation)
    measurement_rows = compare_measurements(measurements, predictors[FULL], reference_predictor)
    median_factors = _compute_median_factors(measurement_rows, reference.name)
    if reference_predictor.is_timed_out:
        median_factors.pop(reference.name, None)
    temperature_sweep = sweep_delays(predictors, mixture, temperatures(7), pressures(3))
    pressure_sweep = sweep_delays(predictors, mixture, temperatures(3), pressures(4))
    if reference_predictor.is_timed_out:
        notes.append(
            f"The time limit left out some delays of {reference.name}, which has "
            f"{reference.gas.n_species} species. Raise `max_hours`, or give a smaller `reference`."
        )
    summary = BuildSummary(
        settings=settings,
        record=record,
        outcome=outcome,
        notes=_list_warnings(simulation, reaction_rows, measurement_rows) + notes,
        sizes=((gas.n_species, gas.n_reactions), (reduced.n_species, reduced.n_reactions)),
        reduction_error=reduction_error,
        temperature_sweep=temperature_sweep,
        pressure_sweep=pressure_sweep,
        reactors=[
            analyze_reactor(gas, history, element, [names[fuel] for fuel in fuels])
            for history in CoreSimulation(core, ends, fuels).histories
            if np.isfinite(history.delay)
        ],
        element=atomic_names[atomic_numbers[element]].lower(),
        species={name: species for species, name in names.items()},
        reaction_rows=reaction_rows,
        measurement_rows=measurement_rows,
        median_factors=median_factors,
        reference_name=reference.name,
    )
    _write_tables(directory.path, summary, iterate_rate_rows(core.assembled, reference))
    write_build_report(directory.report_path, summary)
    return summary


def _write_mechanism(
    gas: ct.Solution, path: Path, settings: BuildSettings, names: Mapping[Species, str]
) -> None:
    """The file's state is the fuel in air, at the lowest temperature and pressure."""
    mixture = {names[s]: n for s, n in settings.create_mixture(settings.central_phi).items()}
    gas.TPX = settings.temperature[0], settings.pressure[0] * PASCALS_PER_BAR, mixture
    write_yaml(gas, path)


def _write_tables(directory: Path, summary: BuildSummary, rate_rows: Iterable[Row]) -> None:
    write_table(directory / "reactions.csv", REACTION_COLUMNS, summary.reaction_rows)
    write_table(directory / "rates.csv", REFINEMENT_COLUMNS["rates"], rate_rows)
    sweeps = summary.temperature_sweep, summary.pressure_sweep
    delay_rows = list_delay_rows(sweeps, summary.settings.central_phi)
    write_table(directory / "ignition_delays.csv", DELAY_COLUMNS, delay_rows)
    measurements_path = directory / "measurements.csv"
    measurements_path.unlink(missing_ok=True)  # an earlier invocation's, for another mechanism
    if summary.measurement_rows:
        write_table(measurements_path, MEASUREMENT_COLUMNS, summary.measurement_rows)


def _reduce_core(
    settings: BuildSettings, simulation: CoreSimulation, deadline: float
) -> tuple[ct.Solution, float]:
    """Return the skeletal mechanism, and its largest relative error in a delay."""
    gas, names = simulation.core.assembled.gas, simulation.core.assembled.names
    bath_names = [names[get_species_by_name()[name]] for name in BATH_GASES]
    species_names, max_error = reduce_mechanism(
        gas, simulation.histories, settings.reduction_error, bath_names, deadline
    )
    reduced = extract_submechanism(gas, species_names)
    reduced.transport_model = gas.transport_model
    accuracy = f"Reduced, with ignition delays within {max_error:.1%} of the full mechanism's."
    reduced.update_user_header({"description": f"{describe_scope(settings)} {accuracy}"})
    return reduced, max_error


def _describe_outcome(settings: BuildSettings, record: BuildRecord) -> str:
    rounds = format_count(len(record.rounds), "round")
    change = record.rounds[-1].max_change if record.rounds else None
    last_change = "" if change is None else f" The last changed a delay by at most {change:.1%}."
    if record.outcome == "converged":
        return f"The ignition delays converged in {rounds}.{last_change}"
    return (
        f"The time limit of {settings.max_hours:g} h ended the build after {rounds}, before the "
        f"ignition delays had converged to {CONVERGED_CHANGE:.0%}.{last_change}"
    )


def _compute_median_factors(rows: Sequence[Row], reference_name: str) -> dict[str, float]:
    simulated, factors = [row for row in rows if not row["note"]], {}
    for label, column in (FULL, "predicted_us"), (reference_name, "reference_us"):
        predicted = np.array([row[column] for row in simulated], float)
        if np.isfinite(predicted).any():
            factors[label] = compute_median_factor(predicted, [r["measured_us"] for r in simulated])
    return factors


def _list_warnings(
    simulation: CoreSimulation, reaction_rows: Sequence[Row], measurement_rows: Sequence[Row]
) -> list[str]:
    warnings = []
    equations = [
        row["equation"]
        for row in reaction_rows
        if row["source"] == "estimate" and abs(row["sensitivity"]) > _NOTABLE_SENSITIVITY
    ]
    if equations:
        warnings.append(
            f"The delays have a sensitivity above {_NOTABLE_SENSITIVITY} to "
            f"{format_count(len(equations), 'estimated rate')}, which may be wrong by orders of "
            f"magnitude, such as {'; '.join(equations[:_MAX_LISTED_EQUATIONS])}."
        )
    if count := int(np.isnan(simulation.delays).sum()):
        warnings.append(
            f"{count} of {len(simulation.delays)} reactors in the ranges did not ignite."
        )
    if count := sum(bool(row["note"]) for row in measurement_rows):
        warnings.append(
            f"{format_count(count, 'measurement')} could not be simulated: see measurements.csv."
        )
    return warnings
