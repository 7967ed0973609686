"""Steps that no template describes: from hot MD, and from the collisions of rate theory."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from firedamp.chemistry.mixtures import Mixture, serialize_mixture
from firedamp.chemistry.species import Species
from firedamp.kinetics.refinement.collection import collect_reactions
from firedamp.kinetics.refinement.steps import ElementaryStep, identify_molecules
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.thermochemistry import compute_formation_enthalpy
from firedamp.kinetics.trajectories.pair_rates import count_cached_products
from firedamp.md.backends import DeviceConfig
from firedamp.md.defaults import DEFAULT_COUPLING, DEFAULT_THERMOSTAT, DEFAULT_TIMESTEP
from firedamp.mechanism_generation.enumeration import Candidate, ReactionFamily, break_bonds
from firedamp.potential.model import Model
from firedamp.simulation.history_loader import load_run_history
from firedamp.simulation.run_directory import RunDirectory
from firedamp.simulation.run_inputs import MODEL_FILE, RunInputs
from firedamp.simulation.run_options import RunOptions
from firedamp.simulation.runner import start_run
from firedamp.utils.errors import UnphysicalError

_MIN_CHANNEL_FRACTION, _MIN_CHANNEL_COUNT = 0.05, 3  # of collisions; a rarer one is mostly noise
_MAX_PRODUCT_COUNT = 3
_ATOM_COUNT = 300
_MAX_SEEDED_SPECIES = 16
# Mole fractions are raised to this power, so that a radical at 100 ppm still meets its partners.
_ABUNDANCE_EXPONENT = 0.2
# Thin enough that most collisions are binary. The radicals are consumed within this time.
_RUN_OPTIONS = {"temperature": 2800.0, "density": 0.08, "time": "8ps", "save_every": "1ps"}


def create_seed_mixture(abundances: Mapping[Species, float]) -> Mixture:
    """Return the molecules of a box, from the largest mole fraction that each species reaches."""
    seeded = sorted(abundances, key=abundances.__getitem__)[-_MAX_SEEDED_SPECIES:]
    weights = {species: abundances[species] ** _ABUNDANCE_EXPONENT for species in seeded}
    scale = _ATOM_COUNT / sum(w * species.composition.total() for species, w in weights.items())
    return {species: max(round(scale * weight), 1) for species, weight in weights.items()}


def create_run_options(mixture: Mixture, seed: int) -> RunOptions:
    """Return the options of one exploration of `mixture`."""
    return RunOptions.from_options(
        mixture=serialize_mixture(mixture),
        keep_velocities=False,
        timestep=DEFAULT_TIMESTEP,
        thermostat=DEFAULT_THERMOSTAT,
        coupling=DEFAULT_COUPLING,
        seed=seed,
        **_RUN_OPTIONS,
    )


def run_exploration(path: Path, model: Model, options: RunOptions, max_seconds: float) -> None:
    """Write a run to the directory `path`, replacing an interrupted one.

    The run ends early after `max_seconds` of wall time, or where the model extrapolates.
    """
    shutil.rmtree(path, ignore_errors=True)
    deadline = time.monotonic() + max_seconds
    with suppress(UnphysicalError):  # the events before it are still valid
        start_run(
            RunDirectory(path),
            RunInputs(options, model, MODEL_FILE, None),
            DeviceConfig("cpu", 1),
            None,
            lambda: time.monotonic() > deadline,
            write_results=lambda *_: None,
        )


def collect_candidates(paths: Sequence[Path]) -> list[Candidate]:
    """Return the elementary steps of the runs in the directories `paths`."""
    directories = [d for d in map(RunDirectory, paths) if d.is_initialized]
    if not directories:
        return []
    steps = collect_reactions([load_run_history(directory) for directory in directories]).steps
    # An event in a dense gas may join several steps, so only rate theory confirms one.
    return [Candidate(replace(s, is_hypothetical=True), ReactionFamily.DYNAMICS) for s in steps]


def iterate_collision_channels(context: TheoryContext, step: ElementaryStep) -> Iterator[Candidate]:
    """Yield the main channels of the trajectories that `context` has for a side of `step`."""
    for side in step.reactants, step.products:
        if len(side) == 2 and (counts := count_cached_products(context, [s.smiles for s in side])):
            channels = Counter({identify_molecules(smiles): n for smiles, n in counts.items()})
            yield from list_collision_channels(side, channels)


def list_collision_channels(
    pair: tuple[Species, ...], counts: Counter[tuple[Species, ...]]
) -> list[Candidate]:
    """Return the candidates of `pair`, from the `counts` of its reactive collisions by product.

    An adduct that outlives its trajectories is still hot. So its exothermic fissions are channels
    too, and the prompt decays are compared only with each other.
    """
    prompt_count = sum(count for products, count in counts.items() if len(products) > 1)
    enthalpy = sum(map(compute_formation_enthalpy, pair))
    channels = []
    for products, count in counts.items():
        total = counts.total() if len(products) == 1 else prompt_count
        if count < max(_MIN_CHANNEL_FRACTION * total, _MIN_CHANNEL_COUNT):
            continue
        channels.append(products)
        if len(products) == 1:
            channels += [
                fragments
                for fragments in break_bonds(products[0])
                if len(fragments) == 2
                and sum(map(compute_formation_enthalpy, fragments)) < enthalpy
            ]
    return [
        Candidate.from_molecules(pair, products, ReactionFamily.COLLISION)
        for products in dict.fromkeys(channels)
        if len(products) <= _MAX_PRODUCT_COUNT and set(products).isdisjoint(pair)
    ]
