"""Batch evaluation of frames of which some are not finite."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule

from firedamp.potential.committee import evaluate_committee
from firedamp.potential.evaluator import evaluate_frames
from firedamp.utils.errors import InputError, UnphysicalError
from support.common import make_box

INVALID_INDICES = [0, 17, 18, 41, 60]


@pytest.fixture(scope="module")
def valid_frames():
    """Clusters that share tiles with their neighbours in the list, and two periodic boxes."""
    frames = [molecule(name) for name in ("CH4", "H2O", "CH3OH", "C2H6") * 15] + [molecule("HCO")]
    frames[40:42] = make_box("4 CH4 + 8 O2"), make_box("4 CH4 + 8 O2", seed=1)
    for seed, atoms in enumerate(frames):
        atoms.rattle(0.05, seed=seed)
    return frames


@pytest.mark.parametrize(
    ("offset", "error"), [(0.0, UnphysicalError), (np.nan, InputError), (np.inf, InputError)]
)
def test_nonfinite_frames_are_marked_and_do_not_affect_the_others(
    shipped_model, valid_frames, offset, error
):
    frames = [atoms.copy() for atoms in valid_frames]
    for index in INVALID_INDICES:
        frames[index].positions[1] = frames[index].positions[0] + offset
    with pytest.raises(error, match="finite"):
        evaluate_frames(shipped_model, frames)

    energies, forces = evaluate_frames(shipped_model, frames, allow_nonfinite=True)
    expected_energies, expected_forces = evaluate_frames(shipped_model, valid_frames)
    is_invalid = np.isin(np.arange(len(frames)), INVALID_INDICES)
    expected_energies[is_invalid] = np.nan
    expected_forces[np.repeat(is_invalid, [len(atoms) for atoms in frames])] = np.nan
    np.testing.assert_allclose(energies, expected_energies, rtol=0, atol=1e-4, equal_nan=True)
    np.testing.assert_allclose(forces, expected_forces, rtol=0, atol=1e-4, equal_nan=True)

    _, deviations = evaluate_committee(shipped_model, frames, allow_nonfinite=True)
    assert [np.isnan(deviation).mean() for deviation in deviations] == is_invalid.tolist()


def test_batch_may_have_no_finite_frame(shipped_model):
    frames = [Atoms("H2", [[0, 0, 0], [np.nan, 0, 0]])]
    energies, forces = evaluate_frames(shipped_model, frames, allow_nonfinite=True)
    assert np.isnan(energies).tolist() == [True]
    assert np.isnan(forces).sum() == 6
