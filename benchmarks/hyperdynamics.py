"""Hyperdynamics against plain MD, in small boxes. docs/hyperdynamics.md has the results.

python benchmarks/hyperdynamics.py pyrolysis|oxidation|dodecane|methane
"""

import argparse
import sys
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
from tables import print_header, print_row

from firedamp.analysis.events import SpeciesTracker
from firedamp.analysis.statistics import estimate_rate_constant, fit_arrhenius
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.md.bond_graph import get_bonded_pairs
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.md.state import Snapshot
from firedamp.potential.model import Model, load_model
from firedamp.utils.units import format_time

TIMESTEP_FS, CHUNK_STEPS, LIFETIME_STEPS = 0.5, 100, 100
_REWIND_STEPS, _REWIND_COUNT = 2000, 6  # about 5 ps


class Case(NamedTuple):
    """A box whose first species is the fuel. A replica ends once `consumed_count` of it is gone."""

    mixture: str
    density: float  # g/cm³
    consumed_count: int
    # Further replicas begin shortly before the first one's event, to skip the rise of the bias.
    is_rewound: bool = False


PYROLYSIS, OXIDATION = Case("3 butane", 0.1, 2), Case("4 CH4 + 6 O2", 0.25, 2)
DODECANE, METHANE = Case("1 CCCCCCCCCCCC", 0.1, 1, is_rewound=True), Case("4 CH4 + 6 O2", 0.25, 4)


@dataclass
class Decay:
    """The consumption of the fuel, summed over replicas."""

    event_count: int = 0
    exposure_s: float = 0.0
    time_fs: float = 0.0
    md_time_fs: float = 0.0
    channels: Counter[str] = field(default_factory=Counter)


def start_replica(
    model: Model,
    case: Case,
    temperature: float,
    seed: int,
    *,
    is_biased: bool,
    snapshot: Snapshot | None = None,
) -> tuple[CpuEngine, SpeciesTracker]:
    """Return an engine, thermalised or at a `snapshot` without events, and its species tracker."""
    rng = np.random.default_rng(seed)
    atoms = build_box(make_mixture(case.mixture, None, None, None), case.density, rng)
    draw_thermal_velocities(atoms, temperature, rng)
    config = MDConfig(
        temperature=temperature,
        timestep_fs=TIMESTEP_FS,
        thermostat="bussi",
        coupling_fs=100,
        seed=seed,
        hyperdynamics=is_biased,
    )
    engine = CpuEngine(model, atoms, config, threads=1, snapshot=snapshot)
    if snapshot is None:
        engine.thermalize_vibrations()
    pairs = get_bonded_pairs(engine.state.tracker)
    return engine, SpeciesTracker(atoms.numbers, pairs, LIFETIME_STEPS)


def run_chunk(engine: CpuEngine, tracker: SpeciesTracker) -> None:
    """Advance `engine` and `tracker` by `CHUNK_STEPS`."""
    tracker.apply_changes(engine.run_steps(CHUNK_STEPS))
    tracker.finalize_events(engine.confirmed_step)


def measure_decay(
    model: Model, case: Case, temperature: float, event_count: int, *, is_biased: bool
) -> Decay:
    """Run replicas until `event_count` molecules of the fuel have reacted, and print a row."""
    decay, fuel = Decay(), next(iter(make_mixture(case.mixture, None, None, None))).name
    start_time, snapshot = time.process_time(), None
    recent_snapshots: deque[Snapshot] = deque(maxlen=_REWIND_COUNT)
    for seed in count(1):
        engine, tracker = start_replica(
            model, case, temperature, seed, is_biased=is_biased, snapshot=snapshot
        )
        initial_count = tracker.counts[fuel]
        while (fuel_count := tracker.counts[fuel]) > initial_count - case.consumed_count:
            previous_fs = engine.time_fs
            run_chunk(engine, tracker)
            decay.exposure_s += fuel_count * (engine.time_fs - previous_fs) * 1e-15
            decay.time_fs += engine.time_fs - previous_fs
            decay.md_time_fs += CHUNK_STEPS * TIMESTEP_FS
            if is_biased and case.is_rewound and seed == 1 and engine.step % _REWIND_STEPS == 0:
                recent_snapshots.append(engine.take_snapshot())
        snapshot = recent_snapshots[0] if recent_snapshots else None
        tracker.finalize_events()
        decay.event_count += initial_count - fuel_count
        reactions = (event.reaction for event in tracker.events)
        decay.channels.update(
            str(r) for r in reactions if fuel in r.reactants and not r.is_exchange
        )
        print(f"{decay}, {time.process_time() - start_time:.0f} s", file=sys.stderr)
        if decay.event_count >= event_count:
            break
    k, low, high = estimate_rate_constant(decay.event_count, decay.exposure_s)
    total = decay.channels.total()
    print_row(
        f"{temperature:g}",
        "hyperdynamics" if is_biased else "plain",
        decay.event_count,
        f"{k:.2e} ({low:.1e} to {high:.1e})",
        f"{decay.time_fs / decay.md_time_fs:.2g}",
        "; ".join(f"{name} {n / total:.2f}" for name, n in decay.channels.most_common(5)),
    )
    return decay


def print_decay_header() -> None:
    """Print the header for the rows of `measure_decay`."""
    print_header("K", "Method", "Events", "k in 1/s (90%)", "Boost", "Channels")


def compare_methods(model: Model, case: Case, temperature: float, event_count: int) -> None:
    """Print the decay of the fuel with and without the bias."""
    print_decay_header()
    for is_biased in True, False:
        measure_decay(model, case, temperature, event_count, is_biased=is_biased)


def fit_dodecane(model: Model, event_count: int) -> None:
    """Print the activation energies of hyperdynamics, and of plain MD at higher temperatures."""
    print_decay_header()
    for is_biased, fractions in (True, {1800: 0.08, 1200: 0.06}), (False, {3400: 0.4, 2700: 0.12}):
        decays = [
            measure_decay(model, DODECANE, t, round(fraction * event_count), is_biased=is_biased)
            for t, fraction in fractions.items()
        ]
        counts, exposures = np.transpose([(one.event_count, one.exposure_s) for one in decays])
        print(fit_arrhenius(counts, exposures, np.array(list(fractions), float)), flush=True)


def oxidize_methane(model: Model, temperature: float, max_md_time_fs: float = 5e6) -> None:
    """Print each new reaction of methane in oxygen, until there is CO."""
    engine, tracker = start_replica(model, METHANE, temperature, 1, is_biased=True)
    print_header("Time", "MD time", "First event of")
    reactions = set()
    while not tracker.counts["CO"] and engine.step * TIMESTEP_FS < max_md_time_fs:
        event_count = len(tracker.events)
        run_chunk(engine, tracker)
        for reaction in {event.reaction for event in tracker.events[event_count:]} - reactions:
            reactions.add(reaction)
            times_fs = engine.time_fs, engine.step * TIMESTEP_FS
            print_row(*(format_time(time_fs, 4) for time_fs in times_fs), reaction)
    print(f"After {format_time(engine.time_fs, 4)}: {dict(+tracker.counts)}")


def main() -> None:
    """Run the benchmark that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["pyrolysis", "oxidation", "dodecane", "methane"])
    parser.add_argument("--model", help="by default, the bundled one")
    parser.add_argument("--temperature", type=float, help="in K; not for dodecane")
    parser.add_argument("--events", type=int, default=100, help="scales the length")
    arguments = parser.parse_args()
    model, temperature = load_model(arguments.model), arguments.temperature
    if arguments.name == "pyrolysis":
        compare_methods(model, PYROLYSIS, temperature or 3100, arguments.events)
    elif arguments.name == "oxidation":
        compare_methods(model, OXIDATION, temperature or 4200, arguments.events)
    elif arguments.name == "dodecane":
        fit_dodecane(model, arguments.events)
    else:
        oxidize_methane(model, temperature or 1500)


if __name__ == "__main__":
    main()
