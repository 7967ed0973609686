"""A cell that changes between steps, against engines that start in the new cell."""

import numpy as np
import pytest
from ase import Atoms

import firedamp
from firedamp.md.force_providers import ModelForceProvider
from support.common import make_box
from support.md_engines import assert_identical_state, create_engine

DEFORMATION = np.array([[0.93, 0.1, 0], [0, 1.04, 0], [-0.05, 0, 0.9]])


@pytest.fixture(params=["fused", "provider"])
def start_engine(request, shipped_model):
    def start(atoms, **options):
        potential = (
            shipped_model if request.param == "fused" else ModelForceProvider(shipped_model, atoms)
        )
        return create_engine(potential, atoms, "none", 3000, **options)

    return start


@pytest.mark.parametrize("pbc", [(1, 1, 1), (1, 0, 1)], ids=str)
def test_deformed_cell_matches_a_fresh_engine(start_engine, pbc):
    atoms = make_box("4 CH4 + 8 O2", 0.6)
    atoms.pbc = pbc
    engine = start_engine(atoms)
    engine.run_steps(50)
    atoms, conserved_energy = engine.get_atoms(), engine.get_thermo().conserved_eV
    atoms.set_cell(atoms.cell.array @ DEFORMATION, scale_atoms=True)
    engine.set_cell(atoms.cell.array)
    assert engine.get_thermo().conserved_eV == pytest.approx(conserved_energy, abs=1e-9)
    fresh = start_engine(atoms)
    np.testing.assert_array_equal(engine.forces, fresh.forces)
    engine.run_steps(50), fresh.run_steps(50)
    np.testing.assert_allclose(engine.positions, fresh.positions, atol=1e-5)
    np.testing.assert_allclose(engine.get_thermo()[:4], fresh.get_thermo()[:4], rtol=1e-4)


def test_bond_tracker_follows_images_in_the_new_cell(start_engine):
    atoms = Atoms("O2", [[0.6, 0, 0], [11.4, 0, 0]], cell=[12, 12, 12], pbc=True)
    atoms.set_velocities(np.zeros((2, 3)))
    engine = start_engine(atoms)
    engine.set_cell(1.02 * atoms.cell.array)
    assert not len(engine.run_steps(400))
    engine.set_cell(6 * atoms.cell.array)
    assert engine.run_steps(400)[:, 1:].tolist() == [[0, 1, 0]]


def test_run_resumes_bit_for_bit_in_the_changed_cell(start_engine):
    atoms = make_box("4 CH4 + 8 O2", 0.3)
    expected = start_engine(atoms)
    for _ in range(30):  # enough compression that the neighbour list must grow
        expected.set_cell(0.985 * expected.get_atoms().cell.array)
        expected.run_steps(7)
    resumed = start_engine(atoms, snapshot=expected.take_snapshot())
    np.testing.assert_array_equal(resumed.run_steps(100), expected.run_steps(100))
    assert_identical_state(resumed, expected)


@pytest.mark.parametrize("scale", [0, 0.01, np.nan])
def test_invalid_cell_is_rejected_and_changes_nothing(start_engine, scale):
    atoms = make_box("2 CH4 + 4 O2")
    actual, expected = start_engine(atoms), start_engine(atoms)
    with pytest.raises(firedamp.InputError, match="cell"):
        actual.set_cell(scale * atoms.cell.array)
    assert_identical_state(actual, expected)


def test_failed_evaluation_restores_the_previous_cell(start_engine, monkeypatch):
    def fail_once(*arguments):
        monkeypatch.undo()
        ModelForceProvider.compute_forces(*arguments)
        raise firedamp.CalculationError("failed")

    atoms = make_box("2 CH4 + 4 O2")
    actual, expected = start_engine(atoms), start_engine(atoms)
    actual.run_steps(20), expected.run_steps(20)
    monkeypatch.setattr(ModelForceProvider, "compute_forces", fail_once)
    with pytest.raises(firedamp.CalculationError):
        actual.set_cell(0.9 * atoms.cell.array)
    actual.run_steps(20), expected.run_steps(20)
    assert_identical_state(actual, expected)
