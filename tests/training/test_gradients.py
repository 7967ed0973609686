"""The training kernel against JAX's derivatives of the definition."""

import numpy as np
import pytest
from ase import Atoms
from scipy.ndimage import gaussian_filter1d

from firedamp.dataset.labels import Label
from firedamp.potential.architecture import Compact, DeepPotSE
from firedamp.training.batches import BatchedDataset
from firedamp.training.gradient_backends import (
    JaxGradientBackend,
    KernelGradientBackend,
    Prediction,
    get_backend_array_shapes,
)
from firedamp.training.weight_repacking import WeightRepacker
from support.common import make_box, make_random_model


def generate_structures(rng):
    yield Atoms("O")
    for seed in range(6):
        atoms = make_box(f"{1 + seed % 2} CH4 + 2 O2 + 1 H2O", rng.uniform(0.2, 0.7), seed)
        atoms.rattle(0.1, rng=rng)
        atoms.pbc = seed % 2
        yield atoms


@pytest.mark.parametrize(
    "architecture",
    [
        Compact(),
        pytest.param(
            Compact(channels=(20, 18, 3, 0), cubic=2, hidden=(24, 24, 10), cutoff=4.0),
            marks=pytest.mark.long,
        ),
        pytest.param(
            Compact(
                hidden=(48, 48, 20),
                narrower=(("H", 10), ("O", 32), ("C", 16)),
                gate_hidden=(10, 20),
            ),
            marks=pytest.mark.long,
        ),
        Compact(channels=(7, 4, 2, 2), cubic=2, gate_hidden=()),
        DeepPotSE(embedding=(10, 20), axis=3, hidden=(20, 20)),
    ],
)
def test_kernel_gradients_match_jax(architecture):
    rng, model = np.random.default_rng(0), make_random_model(architecture)
    labels = [Label(atoms, 0.0, 0 * atoms.positions, "none") for atoms in generate_structures(rng)]
    dataset = BatchedDataset(model.card, labels, len(labels))
    batch = dataset.build_batch(np.arange(len(labels)), np.zeros(3))
    is_real = batch.frame_indices < len(labels)
    sizes = 10 ** rng.uniform(-2, 1, len(batch.energies) + 1)[batch.frame_indices] * is_real
    output_gradients = Prediction(
        (sizes * rng.normal(size=len(batch.energies) + 1)[batch.frame_indices]).astype(np.float32),
        (sizes[:, None] * rng.normal(size=(len(is_real), 3))).astype(np.float32),
    )
    results = []
    for backend in (
        JaxGradientBackend(model.card, dataset.type_counts),
        KernelGradientBackend(model.card, dataset.type_counts),
    ):
        backend.load_arrays(
            {name: model.members[0][name] for name in get_backend_array_shapes(model.card)}
        )
        predicted = {
            name: part[is_real] for name, part in backend.predict_batch(batch)._asdict().items()
        }
        gradients = backend.backpropagate(output_gradients)
        # Only so much reaches the radial networks, which are smooth and fade out at the cut-off.
        windowed = gradients["table"] * np.linspace(1, 0, architecture.intervals + 3)[:, None] ** 3
        gradients["table"] = gaussian_filter1d(windowed, 0.2 / architecture.spacing, axis=1)
        results.append(predicted | gradients)
    for name, expected in results[0].items():
        tolerance = 1e-2 if "gate" in name else 3e-3  # the gates' gradients are summed as integers
        assert np.linalg.norm(results[1][name] - expected) < tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("shape", [(32, 48), (37, 48), (35, 21), (1, 3)])
def test_repacker_handles_any_layout(shape):
    rng = np.random.default_rng(0)
    sources = list(rng.normal(size=(2, *shape)).astype(np.float32))
    indices = np.arange(sources[0].size).reshape(shape)
    panels = [indices[start : start + 16].T for start in range(0, len(indices), 16)]
    parts = [
        part.ravel()
        for part in (*panels, indices, indices[:, ::-1], indices.T, 0 * indices, indices[:, 1:])
    ]
    source_indices = np.concatenate(parts)
    source_ids = np.repeat(np.arange(len(parts)) % 2, [len(part) for part in parts])
    source_ids[rng.integers(len(source_ids), size=3)] = -1
    filled = WeightRepacker(
        np.full(len(source_indices), 7, np.float32), source_ids, source_indices
    ).fill_target(sources)
    expected = np.reshape(sources, (2, -1))[source_ids, source_indices]
    assert (filled == np.where(source_ids < 0, 7, expected)).all()
