"""Scripted pyrolysis of an n-alkane, whose first step has a known first-order rate constant."""

import numpy as np

from firedamp.analysis.statistics import GAS_CONSTANT
from support.histories import make_history

A, EA = 1e16, 60.0  # 1/s, kcal/mol
DURATION_FS = 20_000


def compute_true_rate(temperature):
    return A * np.exp(-EA / GAS_CONSTANT / temperature)


def make_pyrolysis_history(temperature, seed, fuel="dodecane", molecule_count=40, later_steps=0):
    """Return a history in which each molecule breaks a random C-C bond at the true rate.

    Then the fragments take up to `later_steps` random scissions and recombinations.
    """
    rng = np.random.default_rng(seed)
    history = make_history([fuel] * molecule_count, temperature=temperature, duration=DURATION_FS)
    history.time_indices = history.steps = np.arange(0, DURATION_FS + 1, 100)
    history.volume, history.temperature = np.full((201, 2), [5e4, temperature]).T
    history.name, numbers = f"{temperature}K-{seed}", history.numbers
    size, bonds = len(numbers) // molecule_count, set(map(tuple, history.initial_bonds.tolist()))
    free_valences, is_cracked = np.zeros(len(numbers), int), np.zeros(molecule_count, bool)
    first_times = rng.exponential(1e15 / compute_true_rate(temperature), molecule_count)
    steps = [(time, molecule) for molecule, time in enumerate(first_times)]
    steps += [(time, -1) for time in rng.uniform(0, DURATION_FS, later_steps)]
    changes = []
    for time, molecule in sorted(step for step in steps if step[0] < DURATION_FS - 1):
        radicals = np.flatnonzero(free_valences)
        if molecule < 0 and len(radicals) > 1 and rng.random() < 0.5:
            candidates = sorted({tuple(sorted(rng.choice(radicals, 2, replace=False)))} - bonds)
        elif molecule < 0:
            candidates = sorted(bond for bond in bonds if is_cracked[bond[0] // size])
        else:
            is_cracked[molecule] = True
            candidates = sorted(
                (a, b) for a, b in bonds if a // size == molecule and numbers[a] == numbers[b] == 6
            )
        if candidates:
            bond = candidates[rng.integers(len(candidates))]
            bonds ^= {bond}
            free_valences[list(bond)] += -1 if bond in bonds else 1
            changes.append([int(time) + 1, *bond, bond in bonds])
    history.changes = np.reshape(changes, (-1, 4)).astype(int)
    return history
