"""A mechanism as a Cantera phase: its YAML file, and its prediction of a run's populations."""

import math
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cantera as ct
import numpy as np

from firedamp.analysis.events import Reaction
from firedamp.analysis.exposure import CURVE_POINT_COUNT, SECONDS_PER_PS, SLICE_COUNT, RunExposure
from firedamp.analysis.rates import RateParameters
from firedamp.chemistry.graphs import compute_short_hash
from firedamp.chemistry.species import Species
from firedamp.kinetics.reference import KMOL_PER_M3, ReferenceMechanism
from firedamp.kinetics.thermochemistry import ESTIMATE, J_PER_KMOL, get_thermochemistry
from firedamp.utils.atomic_io import write_text

FORMAT_VERSION = 1

_UNITS = {"length": "cm", "quantity": "mol", "activation-energy": "kcal/mol"}

_MAX_NAME_LENGTH = 18
_FALLBACK_TEMPERATURE = 1000.0  # K, for a run whose temperature is unknown
_RESTART_TOLERANCE = 0.005  # a larger relative change in T or V restarts the integrator


class SpeciesSet:
    """A run's species as Cantera's, with thermochemistry that holds up to `max_temperature` (K).

    Attributes:
        entries: Cantera's species, by our name.
        sources: The source of each one's thermochemistry.
    """

    def __init__(
        self,
        species: Mapping[str, Species],
        reference: ReferenceMechanism,
        max_temperature: float = 0.0,
    ) -> None:
        self.entries: dict[str, ct.Species] = {}
        self.sources: dict[str, str] = {}
        for name, one in species.items():
            source, thermo = get_thermochemistry(one, reference, max_temperature)
            note = "ESTIMATE by bond additivity" if source == ESTIMATE else f"From {source}"
            entry = {"name": shorten_name(name), "composition": dict(one.composition)}
            entry |= {"thermo": thermo | {"note": note}, "smiles": one.smiles}
            if entry["name"] != name:
                entry["note"] = name
            with warnings.catch_warnings(action="ignore"):  # of discontinuous polynomials
                self.entries[name], self.sources[name] = ct.Species.from_dict(entry), source


class Mechanism:
    """A Cantera phase.

    Args:
        species: Cantera's species, by firedamp's names.
        reactions: Cantera's reaction entries, in m, kmol and J.
        first_run: The run whose initial state the file stores.
        description: The text of the file's header.
    """

    def __init__(
        self,
        species: Mapping[str, ct.Species],
        reactions: Iterable[dict[str, Any]],
        first_run: RunExposure,
        description: str,
    ) -> None:
        self._names = list(species)
        with warnings.catch_warnings(action="ignore"):  # of discontinuous polynomials
            entries = list(species.values())
            phase = partial(
                ct.Solution, name="gas", thermo="ideal-gas", kinetics="gas", species=entries
            )
            inert = phase()
            steps = [ct.Reaction.from_dict(entry, inert) for entry in reactions]
            key_counts = Counter(map(_get_duplicate_key, steps))
            for step in steps:
                step.duplicate = key_counts[_get_duplicate_key(step)] > 1
            # Added one at a time, each would resize the phase's matrices.
            self.gas = phase(reactions=steps)
        self.gas.update_user_header({"description": description, "format_version": FORMAT_VERSION})
        self._first_run = first_run

    def write(self, path: Path) -> None:
        """Write the YAML file `path`, with the initial state of the first run."""
        self._set_state(self._first_run, 0, self._get_initial_counts(self._first_run))
        # Cantera's file writer ignores a full disk.
        write_text(path, self.gas.write_yaml(units=_UNITS, precision=10))

    def predict_counts(self, run: RunExposure) -> np.ndarray:
        """Return [point, species] counts at even times, at the conditions of `run`."""
        times = np.linspace(0, run.edges[-1] - run.edges[0], CURVE_POINT_COUNT) * SECONDS_PER_PS
        counts, reactor_state = [self._get_initial_counts(run)], np.zeros(2)
        for point in range(CURVE_POINT_COUNT - 1):
            index = point * SLICE_COUNT // (CURVE_POINT_COUNT - 1)
            state = np.array(
                [np.nan_to_num(run.temperature[index]), run.molecule_concentration[index]]
            )
            if (abs(state - reactor_state) > _RESTART_TOLERANCE * state).any():
                reactor_state = state
                network = self._create_reactor(run, index, counts[-1], times[point])
            network.advance(times[point + 1])
            counts.append(self.gas.concentrations / KMOL_PER_M3 / reactor_state[1])
        return np.array(counts)

    def _create_reactor(
        self, run: RunExposure, index: int, counts: np.ndarray, time: float
    ) -> ct.ReactorNet:
        self._set_state(run, index, counts)
        reactor = ct.IdealGasMoleReactor(self.gas, energy="off", clone=False)
        reactor.volume = 1 / self.gas.density_mole  # one kmol, so that atol is a mole fraction
        network = ct.ReactorNet([reactor])
        network.preconditioner = ct.AdaptivePreconditioner()  # sparse, for hundreds of species
        network.initial_time, network.rtol, network.atol = time, 1e-5, 1e-10
        return network

    def _get_initial_counts(self, run: RunExposure) -> np.ndarray:
        return np.array([run.populations.initial[name] for name in self._names], float)

    def _set_state(self, run: RunExposure, index: int, counts: np.ndarray) -> None:
        self.gas.TP = np.nan_to_num(run.temperature[index], nan=_FALLBACK_TEMPERATURE), ct.one_atm
        self.gas.concentrations = counts.clip(0) * run.molecule_concentration[index] * KMOL_PER_M3


def create_reaction_entry(
    reaction: Reaction, step: RateParameters, *, reversible: bool
) -> dict[str, Any]:
    """Return the entry for `Mechanism` of `reaction` with the rate constant `step`."""
    factor = float(step.A * KMOL_PER_M3 ** (1 - len(reaction.reactants)))
    sides = (" + ".join(map(shorten_name, side)) for side in reaction)
    return {
        "equation": (" <=> " if reversible else " => ").join(sides),
        "rate-constant": {"A": factor, "b": 0.0, "Ea": float(step.Ea * J_PER_KMOL)},
        "note": step.note,
    }


def shorten_name(name: str) -> str:
    """Return the name in a mechanism: a large formula and its hash exceed CHEMKIN's columns."""
    return name if len(name) <= _MAX_NAME_LENGTH else f"big-{compute_short_hash(name)}"


def _get_duplicate_key(step: ct.Reaction) -> tuple:
    """Equal for steps that Cantera takes for duplicates, such as A => B and 2 A => 2 B."""
    sides = step.reactants, step.products
    divisor = math.gcd(*(int(count) for side in sides for count in side.values()))
    reduced = [frozenset((name, n // divisor) for name, n in side.items()) for side in sides]
    equation = frozenset(reduced) if step.reversible else tuple(reduced)
    return equation, step.reaction_type, step.third_body and step.third_body.name
