"""A build from its validated inputs to its files."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from firedamp.kinetics.measurements.comparison import read_measurements
from firedamp.kinetics.measurements.points import Measurement
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.refinement.assembly import MechanismAssembler
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.mechanism_generation.builder import MechanismBuilder
from firedamp.mechanism_generation.enumeration import SpeciesLimits
from firedamp.mechanism_generation.network import ReactionNetwork
from firedamp.mechanism_generation.outputs import (
    estimate_reference_seconds,
    write_outputs,
    write_unfinished_mechanism,
)
from firedamp.mechanism_generation.settings import BuildSettings
from firedamp.mechanism_generation.state import BuildDirectory
from firedamp.mechanism_generation.time_budget import TimeBudget
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.executor import open_executor
from firedamp.potential.model import Model
from firedamp.report.generation.summary import BuildSummary
from firedamp.utils.errors import InputError
from firedamp.utils.progress import TaskProgress
from firedamp.utils.signals import raise_on_stop_signal

_SECONDS_PER_HOUR = 3600.0


@dataclass(frozen=True)
class BuildInputs:
    """Everything that a build reads.

    Attributes:
        settings: The fuel, the ranges and the limits.
        model: The potential.
        base: The mechanism to extend, if any.
        reference: The mechanism to compare with, and the source of spin-forbidden rates.
        measurements: The ignition delays to compare with. They influence nothing.
    """

    settings: BuildSettings
    model: Model
    base: ReferenceMechanism | None
    reference: ReferenceMechanism
    measurements: Sequence[Measurement]

    @property
    def identity(self) -> dict[str, Any]:
        """The values that a resumed build must repeat, by parameter."""
        fuel = " + ".join(
            sorted(f"{x:.4g} {s.name}" for s, x in self.settings.fuel_fractions.items())
        )
        ranges = self.settings.model_dump(mode="json", include={"temperature", "pressure", "phi"})
        base = None
        if self.base:
            content = b"".join(path.read_bytes() for path in self.base.source_paths)
            base = f"{self.base.name} (SHA-256 {hashlib.sha256(content).hexdigest()[:8]})"
        return {"fuel": fuel, **ranges, "model": self.model.fingerprint, "extend": base}


def load_measurements(paths: Sequence[Path], settings: BuildSettings) -> list[Measurement]:
    """Return the points in the files `paths` whose mixture has a component of the fuel.

    Raises:
        InputError: A file cannot be read, or has no such point.
    """
    measurements = []
    fuels = {species for species in settings.fuel_fractions if species.oxygen_demand > 0}
    for path in paths:
        points = read_measurements(path, settings.create_mixture)
        if not (selected := [p for p in points if not fuels.isdisjoint(p.composition)]):
            raise InputError(
                f"No mixture in the `measurements` {path} has `fuel` {settings.fuel!r}."
            )
        measurements += selected
    return measurements


def run_build(
    inputs: BuildInputs,
    directory: BuildDirectory,
    cluster_config: ClusterConfig,
    progress: Callable[[TaskProgress], None],
) -> BuildSummary:
    """Start or resume the build in `directory`, and write its files.

    Raises:
        InputError: The model lacks an element of the fuel, or `directory` cannot be used.
        Stopped: A signal arrived.
    """
    settings, fuels = inputs.settings, inputs.settings.reactive_components
    context = TheoryContext(
        inputs.model, level=settings.level, cache_directory=directory.cache_path
    )
    context = context.with_level("model")  # the first has checked the requirements of the level
    for fuel in fuels:
        context.check_molecule(fuel.graph.numbers, fuel.name)
    assembler = MechanismAssembler(context, base=inputs.base, reference=inputs.reference)
    limits = SpeciesLimits.from_fuels(fuels, settings.temperature[0])
    network = ReactionNetwork(assembler, limits, inputs.base)
    with (
        raise_on_stop_signal(f"Stopped. The same command resumes from {directory.path}."),
        directory.lock_record(inputs.identity) as record,
    ):
        reference_seconds = estimate_reference_seconds(inputs.reference, len(inputs.measurements))
        budget = TimeBudget(
            settings.max_hours * _SECONDS_PER_HOUR, record.seconds, reference_seconds
        )
        with open_executor(cluster_config, estimated_seconds=budget.remaining_seconds) as executor:
            builder = MechanismBuilder(
                settings, context, network, directory, record, executor, budget, progress
            )
            builder.run_rounds(partial(write_unfinished_mechanism, settings, network, directory))
        progress(TaskProgress("Reducing and reporting", 1.0, f"{len(network.species)} species"))
        return write_outputs(
            settings, network, directory, record, inputs.reference, inputs.measurements, budget.end
        )
