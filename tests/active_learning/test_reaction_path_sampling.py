"""The search for minima, barriers and curves that a campaign labels."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.optimize import BFGS
from ase.vibrations import Vibrations

import firedamp
from firedamp.active_learning.candidate_selection import select_reaction_path_samples
from firedamp.active_learning.reaction_path_sampling import sample_reaction_paths
from firedamp.chemistry.bond_criteria import IMPOSSIBLE_CONTACT_RATIO
from firedamp.chemistry.elements import get_bond_radii
from firedamp.dataset.close_contacts import compute_min_distance_ratio
from firedamp.dataset.cluster_extraction import format_composition
from firedamp.dataset.diversity import SpectrumSet
from firedamp.md.minimization import compute_hessian, minimize_energy
from firedamp.potential.evaluator import CpuEvaluator


def test_minimum_and_hessian_match_ase(shipped_model, tmp_path):
    water = molecule("H2O", calculator=firedamp.Calculator(shipped_model))
    water.rattle(0.1, seed=1)
    evaluator = CpuEvaluator(shipped_model, water)
    minimum = Atoms(water.numbers, minimize_energy(evaluator, water.positions, 200))
    BFGS(water, logfile=None).run(fmax=1e-3)
    np.testing.assert_allclose(minimum.get_all_distances(), water.get_all_distances(), atol=2e-3)
    vibrations = Vibrations(water, name=tmp_path / "water", delta=0.005)
    vibrations.run()
    expected = vibrations.get_vibrations().get_hessian_2d()
    np.testing.assert_allclose(compute_hessian(evaluator, water.positions), expected, atol=0.02)


def test_compressed_clusters_find_no_hole_in_shipped_model(shipped_model):
    rng = np.random.default_rng(0)
    for formula in ("H4", "O3", "C3", "CH4", "CH4O2", "C2H3O2", "H3O3", "Ar2HO") * 10:
        atoms = Atoms(formula)
        while compute_min_distance_ratio(atoms) < 0.45:
            atoms.positions = rng.uniform(0, 0.9 * len(atoms) ** (1 / 3), (len(atoms), 3))
        atoms.positions = minimize_energy(
            CpuEvaluator(shipped_model, atoms, threads=1), atoms.positions, 100
        )
        assert compute_min_distance_ratio(atoms) > 0.7, atoms.positions


def test_every_shipped_member_has_a_monotonic_repulsive_wall(shipped_model):
    pairs = combinations_with_replacement(shipped_model.card.elements, 2)
    for elements, member in product(pairs, range(len(shipped_model.members))):
        pair = Atoms(elements)
        evaluator, energies = CpuEvaluator(shipped_model, pair, member=member), []
        for fraction in np.linspace(1, IMPOSSIBLE_CONTACT_RATIO, 60):
            pair.positions[1, 0] = fraction * get_bond_radii(pair.numbers).sum()
            evaluator.evaluate(pair.positions)
            energies.append(evaluator.energy - evaluator.isolated_energy)
            if energies[-1] > 40:  # eV; the model card gives the lowest top of a wall
                break
        wall = np.array(energies[np.argmin(energies) :])
        assert (np.diff(wall) > 0).all() and np.ptp(wall) > 10, (elements, member)


def test_h_plus_h2_paths_reach_saddle_and_dissociation(shipped_model):
    clusters = sample_reaction_paths(
        shipped_model, [molecule("H2"), Atoms("H")], 150, 3, seed=0, points_per_path=3
    )
    assert max(map(len, clusters)) == 3
    distances = np.array(
        [sorted(c.get_all_distances()[np.triu_indices(3, 1)]) for c in clusters if len(c) == 3]
    )
    # The saddle of H + H2 is linear and symmetric, with bonds of 0.93 Å.
    assert (abs(distances - [0.93, 0.93, 1.86]).max(axis=1) < 0.08).sum() >= 3
    assert "H+H" in {format_composition(cluster) for cluster in clusters}


def test_samples_are_selected_in_proportion_to_deviation():
    lengths = np.linspace(0.6, 3, 400)
    pairs = [Atoms("CO", [[0, 0, 0], [0, 0, length]]) for length in lengths]
    for index, pair in enumerate(pairs):
        pair.info = {"kind": "encounter", "deviation": 0.8 if index % 2 else 0.2}
    selected = select_reaction_path_samples(pairs, 60, SpectrumSet(), np.random.default_rng(0))
    fraction = np.mean([pair.info["deviation"] > 0.5 for pair in selected])
    assert fraction == pytest.approx(0.8, abs=0.12)
