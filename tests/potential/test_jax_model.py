"""The JAX implementation against formulas that share no code with it."""

import numpy as np
import pytest
from ase.build import molecule
from scipy.special import eval_legendre

from firedamp.potential import basis, splines
from firedamp.potential.architecture import PRESETS
from firedamp.potential.jax import model as jax_model
from support.common import make_random_model


def test_harmonics_obey_the_addition_theorem():
    u, v = np.random.default_rng(0).normal(size=(2, 3, 50))
    u, v = u / np.linalg.norm(u, axis=0), v / np.linalg.norm(v, axis=0)
    products = np.array(basis.compute_harmonics(*u)) * basis.compute_harmonics(*v)
    for l in (1, 2, 3):
        actual = products[l * l - 1 : (l + 1) ** 2 - 1].sum(axis=0)
        np.testing.assert_allclose(actual, eval_legendre(l, (u * v).sum(axis=0)), atol=1e-12)


def test_deeppot_preset_has_the_papers_sizes():
    member = make_random_model(PRESETS["deeppot-se"]).members[0]
    assert [member[f"radial_weights{k}"].shape for k in range(3)] == [
        (9, 1, 25),
        (9, 25, 50),
        (9, 50, 100),
    ]
    assert [member[f"weights{k}"].shape[1:] for k in range(3)] == [
        (1200 - 66, 240),  # a·b and b·a are one input
        (240, 240),
        (240, 240),
    ]


def compute_untabulated_energy(member, atoms):
    """Zhang et al., NeurIPS 2018: D = G2ᵀ R Rᵀ G, with residual networks."""
    atom_types, total = ["CHO".index(symbol) for symbol in atoms.symbols], 0.0
    for i, type_index in enumerate(atom_types):
        embeddings, environment = [], []
        for j in set(range(len(atoms))) - {i}:
            vector = atoms.positions[j] - atoms.positions[i]
            r = np.linalg.norm(vector)
            x = np.clip((r - 1.0) / (6.0 - 1.0), 0, 1)
            s = (x**3 * (-6 * x**2 + 15 * x - 10) + 1) / r
            g = np.array([(s - splines.SWITCH_MEAN) / splines.SWITCH_STD])
            pair = 3 * type_index + atom_types[j]
            for k in range(3):
                y = np.tanh(
                    g @ member[f"radial_weights{k}"][pair] + member[f"radial_bias{k}"][pair]
                )
                g = y + np.concatenate([g, g]) if k else y
            embeddings.append(g)
            environment.append([s, *(s * vector / r)])
        t = np.transpose(embeddings) @ environment * splines.EMBEDDING_SCALE
        h = (t[:12] @ t.T)[np.triu_indices(12, m=100)]
        for k in range(3):
            y = np.tanh(h @ member[f"weights{k}"][type_index] + member[f"bias{k}"][type_index])
            h = member[f"gain{k}"][type_index] * y + (h if k else 0)
        total += h @ member["readout"][type_index] + member["readout_bias"][type_index]
        total += member["atom_energies"][type_index]
    return total


def test_deeppot_preset_is_the_published_model():
    model, atoms = make_random_model(PRESETS["deeppot-se"]), molecule("CH3CH2OH")
    atoms.rattle(0.1, seed=3)
    member = model.members[0]
    energy, forces, _ = jax_model.evaluate_reference(model.card, member, atoms)
    assert energy == pytest.approx(compute_untabulated_energy(member, atoms), abs=1e-4)
    for index in (0, 0), (2, 1), (3, 2):
        forward, backward = atoms.copy(), atoms.copy()
        forward.positions[index] += 1e-4
        backward.positions[index] -= 1e-4
        difference = compute_untabulated_energy(member, forward) - compute_untabulated_energy(
            member, backward
        )
        assert forces[index] == pytest.approx(-difference / 2e-4, abs=1e-3)
