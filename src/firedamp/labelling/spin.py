"""Choosing the spin state: the lowest that a search finds, or that of Zeng et al.'s rule."""

import numpy as np

from firedamp.chemistry.bond_criteria import SPIN_SEARCH_RATIOS
from firedamp.chemistry.fragments import assign_rule_spins, find_fragments
from firedamp.labelling.initial_guess import (
    FragmentOrbitals,
    build_initial_state,
    compute_atomic_fock,
)
from firedamp.labelling.kohn_sham import KohnSham
from firedamp.labelling.orbital_optimizer import SpinState

_MIXING_ANGLES = 0.6, 0.15  # radians: a full diradical, and a nearly closed shell
_RANKING_TOLERANCE, _FINAL_TOLERANCE = 2e-5, 3e-8  # Hartree of predicted descent


def find_lowest_state(system: KohnSham) -> SpinState:
    """Search for the lowest state: from parallel spins, change one fragment's spin at a time."""
    fock = compute_atomic_fock(system)
    fragment_cache: dict[tuple[int, ...], FragmentOrbitals] = {}
    best: SpinState | None = None
    partitions = [find_fragments(system.atoms, max_ratio) for max_ratio in SPIN_SEARCH_RATIOS]
    partitions.append(find_fragments(system.atoms, allow_bridging_hydrogen=False))  # for H transfer
    for partition in dict.fromkeys(map(tuple, partitions)):
        new_fragments = {
            atoms: FragmentOrbitals(system, fock, atoms)
            for atoms in partition
            if atoms not in fragment_cache
        }
        fragment_cache |= new_fragments
        best = _search_spins(
            system,
            [fragment_cache[atoms] for atoms in partition],
            tuple(new_fragments.values()),
            best,
        )
    assert best is not None
    return _converge_state(best)


def _search_spins(
    system: KohnSham,
    fragments: list[FragmentOrbitals],
    new_fragments: tuple[FragmentOrbitals, ...],
    best: SpinState | None,
) -> SpinState:
    """Return the lowest state of one partition into `fragments`, or `best` if that is lower."""
    states: dict[tuple[int, ...], SpinState] = {}

    def get_best_spins() -> tuple[int, ...]:
        return min(states, key=lambda spins: states[spins].energy)

    def try_spins(
        spins: tuple[int, ...],
        reset_fragments: tuple[FragmentOrbitals, ...],
        changed: FragmentOrbitals | None,
    ) -> None:
        nonlocal best
        if spins in states or tuple(-spin for spin in spins) in states:
            return
        fragment_spins = dict(zip(fragments, spins, strict=True))
        breaks_symmetry = any(
            abs(fragment_spins[fragment]) < fragment.max_spin for fragment in reset_fragments
        )
        template = states[get_best_spins()] if states else best
        guesses = [(mixing, reset_fragments) for mixing in _MIXING_ANGLES[: 1 + breaks_symmetry]]
        # In the template, a radical has oriented its unpaired electron away from a parallel spin.
        if reoriented := tuple(
            f for f in fragments if changed and _is_reoriented(f, changed, fragment_spins)
        ):
            guesses.append((_MIXING_ANGLES[0], reset_fragments + reoriented))
        for mixing, guess_resets in guesses:
            state = build_initial_state(system, fragment_spins, mixing, template, guess_resets)
            state.minimise_energy(
                _RANKING_TOLERANCE,
                fine_grid=False,
                best_energy=np.inf if best is None else best.energy,
            )
            if spins not in states or state.energy < states[spins].energy:
                states[spins] = state
            if best is None or state.energy < best.energy:
                best = state

    try_spins(
        tuple(min(fragment.max_spin, 2 - fragment.electron_count % 2) for fragment in fragments),
        new_fragments,
        None,
    )
    for index, fragment in 2 * list(enumerate(fragments)):
        spins = get_best_spins()
        for spin in sorted(range(-fragment.max_spin, fragment.max_spin + 1, 2), key=abs):
            trial_spins = (*spins[:index], spin, *spins[index + 1 :])
            try_spins(trial_spins, () if spin == -spins[index] else (fragment,), fragment)
    assert best is not None
    return best


def _is_reoriented(
    fragment: FragmentOrbitals, changed: FragmentOrbitals, spins: dict[FragmentOrbitals, int]
) -> bool:
    """Return whether the new spin of `changed` gives `fragment` a bonding partner."""
    partners = fragment.find_partners(spins)
    return changed in partners or (fragment is changed and bool(partners))


def solve_rule_state(system: KohnSham) -> SpinState:
    """Return the state with parallel spins by the rule of Zeng et al. (2020), without a search."""
    fock = compute_atomic_fock(system)
    spins = {
        FragmentOrbitals(system, fock, atoms): spin
        for atoms, spin in assign_rule_spins(system.atoms).items()
    }
    return _converge_state(build_initial_state(system, spins, mixing=0.0))


def _converge_state(state: SpinState) -> SpinState:
    state.minimise_energy(10 * _FINAL_TOLERANCE, fine_grid=False)
    state.minimise_energy(_FINAL_TOLERANCE, fine_grid=True)
    return state
