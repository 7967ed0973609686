"""Product-resolved rate constants of a pair of reactants, from cached batches of collisions."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.constants import N_A

from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.trajectories.collisions import Collision, CollisionBatch, run_collisions
from firedamp.kinetics.trajectories.degeneracy import (
    compute_reactant_degeneracy,
    count_reactive_states,
    is_spin_crossing,
)
from firedamp.kinetics.trajectories.dividing_surface import CollisionPair
from firedamp.kinetics.trajectories.sampled_rates import SampledRate, fit_sampled_rate
from firedamp.kinetics.trajectories.thermal_sampling import ThermalEnsemble, sample_thermal_ensemble
from firedamp.utils.errors import InputError

SAMPLE_TEMPERATURES = np.array([850.0, 1250.0, 1850.0, 2750.0])  # K
# K. Below this range, the forces beyond a model's cut-off and the quantisation of rotation matter.
_MIN_TEMPERATURE, _MAX_TEMPERATURE = 500.0, 4500.0
MOLAR_RATE_UNIT = 1e-9 * N_A  # cm³/(mol s) in one Å³/fs
# More batches are run while a channel has fewer events than this, a standard error of 25%.
_MIN_EVENT_COUNT, _MAX_BATCH_COUNT = 16, 3


def check_temperatures(temperatures: np.ndarray) -> None:
    """Raise `InputError` if one of `temperatures`, in K, is too far from those that are sampled."""
    for temperature in temperatures:
        if not _MIN_TEMPERATURE <= temperature <= _MAX_TEMPERATURE:
            raise InputError(
                f"`temperature` must be from {_MIN_TEMPERATURE:g} to {_MAX_TEMPERATURE:g} K for a "
                f"step without a barrier, whose rate comes from classical trajectories, not "
                f"{temperature:g} K."
            )


def sort_molecules(molecules: Sequence[str]) -> tuple[str, ...]:
    """Return the canonical SMILES strings of `molecules`, in the order that collisions use."""
    return tuple(sorted(resolve_species(smiles).smiles for smiles in molecules))


@dataclass(frozen=True)
class PairRates:
    """The collisions of one pair. Rate constants include the symmetry and electronic factors.

    Attributes:
        reactants: Two SMILES strings, from `sort_molecules`, as all products are.
        batches: Independent samples of their collisions at `SAMPLE_TEMPERATURES`.
    """

    reactants: tuple[str, ...]
    batches: tuple[CollisionBatch, ...]

    @property
    def collisions(self) -> list[Collision]:
        """Those of all batches."""
        return [collision for batch in self.batches for collision in batch.collisions]

    def fit_product_rate(self, products: tuple[str, ...]) -> SampledRate:
        """Return the rate of trajectories that end as `products`, or as one surviving adduct."""
        return self._fit_rate(lambda collision: collision.products == products, is_capture=False)

    def fit_capture_rate(self, adduct: str) -> SampledRate:
        """Return the rate at which `adduct` forms without a rebound, whatever becomes of it."""
        return self._fit_rate(
            lambda collision: (
                collision.adduct == adduct and not collision.is_rebound(self.reactants)
            ),
            is_capture=True,
        )

    def _fit_rate(
        self, is_counted: Callable[[Collision], bool], *, is_capture: bool
    ) -> SampledRate:
        """Fit the counted collisions. Unless `is_capture`, those with one source are one event."""
        counts, events = np.zeros(len(SAMPLE_TEMPERATURES)), Counter[tuple[int, int]]()
        for batch_index, batch in enumerate(self.batches):
            for index, collision in enumerate(batch.collisions):
                if is_counted(collision):
                    products = (collision.adduct,) if is_capture else collision.products
                    states = count_reactive_states(self.reactants, collision.adduct, products)
                    counts[collision.temperature_index] += states
                    events[batch_index, index if is_capture else collision.source] += states
        sizes = np.array(list(events.values()))
        event_count = float(sizes.sum() ** 2 / max((sizes**2).sum(), 1))
        # The expected count is k times the sum over batches of the inverse weights.
        weights = MOLAR_RATE_UNIT / sum(1 / batch.weights for batch in self.batches)
        weights /= compute_reactant_degeneracy(self.reactants, SAMPLE_TEMPERATURES)
        if self.reactants[0] == self.reactants[1]:
            weights /= 2
        return fit_sampled_rate(SAMPLE_TEMPERATURES, counts, weights, event_count)


def compute_pair_rates(
    context: TheoryContext,
    reactants: Sequence[str],
    count_events: Callable[[PairRates], float] | None = None,
) -> PairRates:
    """Return the collisions of two `reactants`, which are SMILES strings, on the surface.

    Args:
        context: The surface, and the cache that lets all channels of a pair share its batches.
        reactants: Two SMILES strings.
        count_events: Gives the number of events of the channel of interest, so that a rare one
            gets more batches. The result does not depend on what the cache holds.
    """
    rates = PairRates(sort_molecules(reactants), ())
    for index in range(_MAX_BATCH_COUNT):
        batch = context.surface_cache.get_or_compute(
            ("collisions", rates.reactants, index),
            partial(_run_batch, context, rates.reactants, index),
        )
        rates = replace(
            rates, batches=(*rates.batches, _replace_spin_crossings(batch, rates.reactants))
        )
        if count_events is None or count_events(rates) >= _MIN_EVENT_COUNT:
            break
    return rates


def count_cached_products(
    context: TheoryContext, reactants: Sequence[str]
) -> Counter[tuple[str, ...]] | None:
    """Count the reactive collisions of `reactants` by product; None if none have been run.

    A surviving adduct is one product. Only the first batch counts, and nothing is computed.
    """
    pair = sort_molecules(reactants)
    if (batch := context.surface_cache.get(("collisions", pair, 0))) is None:
        return None
    collisions = _replace_spin_crossings(batch, pair).collisions
    return Counter(c.products for c in collisions if c.products not in ((), pair))


def create_collision_pair(context: TheoryContext, reactants: Sequence[str]) -> CollisionPair:
    """Return the thermal molecules of two SMILES strings, at `SAMPLE_TEMPERATURES`."""
    first, second = (
        context.surface_cache.get_or_compute(
            ("thermal ensemble", smiles), partial(_sample_species, context, smiles)
        )
        for smiles in reactants
    )
    numbers = np.concatenate([first.numbers, second.numbers])
    compute_forces = partial(context.surface.evaluate, numbers)
    return CollisionPair(compute_forces, first, second, SAMPLE_TEMPERATURES)


def _run_batch(context: TheoryContext, reactants: tuple[str, ...], index: int) -> CollisionBatch:
    return run_collisions(create_collision_pair(context, reactants), _create_rng(*reactants, index))


def _replace_spin_crossings(batch: CollisionBatch, reactants: tuple[str, ...]) -> CollisionBatch:
    """Give each complex that decayed by a spin crossing the end of another that reacted."""
    allowed, crossings = defaultdict(list), []
    for index, collision in enumerate(batch.collisions):
        if collision.products and is_spin_crossing(reactants, collision.adduct, collision.products):
            crossings.append(index)
        elif collision.products != reactants:
            allowed[collision.temperature_index, collision.adduct].append(collision)
    collisions = list(batch.collisions)
    for position, index in enumerate(crossings):
        collision = collisions[index]
        survivor = collision._replace(products=(collision.adduct,))
        donors = allowed[collision.temperature_index, collision.adduct] or [survivor]
        collisions[index] = donors[position % len(donors)]
    return batch._replace(collisions=collisions)


def _sample_species(context: TheoryContext, smiles: str) -> ThermalEnsemble:
    minimum = context.get_minimum(smiles)
    return sample_thermal_ensemble(
        partial(context.surface.evaluate, minimum.numbers),
        minimum.numbers,
        minimum.positions,
        SAMPLE_TEMPERATURES,
        _create_rng(smiles),
    )


def _create_rng(*key: str | int) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(key).encode()))
