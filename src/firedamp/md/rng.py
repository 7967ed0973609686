"""Counter-based random numbers: functions of seed, step and index, so a run resumes exactly.

For independent numbers within a step, pass different values of `index` with that step's key.
"""

import numpy as np

from firedamp.backends.jit import inline, kernel

# SplitMix64 (Steele, Lea and Flood, 2014).
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIER_1, _MULTIPLIER_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inline
def _hash_counter(key: np.uint64, counter: int) -> np.uint64:
    z = key + _INCREMENT * np.uint64(counter + 1)
    z = (z ^ (z >> np.uint64(30))) * _MULTIPLIER_1
    z = (z ^ (z >> np.uint64(27))) * _MULTIPLIER_2
    return z ^ (z >> np.uint64(31))


@inline
def derive_key(seed: int, step: int) -> np.uint64:
    """Return the key of the random numbers that a run with `seed` draws at `step`."""
    return _hash_counter(_hash_counter(np.uint64(0), seed), step)


@inline
def draw_uniform(key: np.uint64, index: int) -> float:
    """Return a uniform variate strictly between 0 and 1."""
    return (float(_hash_counter(key, index) >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel
def draw_normal_pair(key: np.uint64, index: int) -> tuple[float, float]:
    """Return two independent standard normal variates, by Marsaglia's polar method."""
    key, counter = _hash_counter(key, index), 0
    while True:
        x, y = 2 * draw_uniform(key, counter) - 1, 2 * draw_uniform(key, counter + 1) - 1
        squared = x * x + y * y
        if squared < 1:
            scale = np.sqrt(-2 * np.log(squared) / squared)
            return x * scale, y * scale
        counter += 2


@kernel
def draw_chi_squared(key: np.uint64, index: int, degrees: int) -> float:
    """Return a χ² variate with `degrees` ≥ 2 degrees of freedom (Marsaglia and Tsang, 2000)."""
    key, counter, d = _hash_counter(key, index), 0, degrees / 2 - 1 / 3
    while True:
        x = draw_normal_pair(key, counter)[0]
        v = (1 + x / np.sqrt(9 * d)) ** 3
        if v > 0 and np.log(draw_uniform(key, counter + 1)) < x * x / 2 + d * (1 - v + np.log(v)):
            return 2 * d * v
        counter += 2
