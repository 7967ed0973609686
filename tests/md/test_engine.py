"""The integrator with a model, against ASE's."""

import numpy as np
import pytest
from ase import Atoms, units
from ase.md.verlet import VelocityVerlet

import firedamp
from firedamp.potential.committee import Committee
from firedamp.potential.model import Model
from support.common import make_box
from support.md_engines import create_engine, on_each_device, sample_thermo


@on_each_device
def test_computing_the_deviation_does_not_change_the_trajectory(shipped_model, device):
    first = shipped_model.members[0]
    model = Model(shipped_model.card, (first, first | {"readout": 1.1 * first["readout"]}))
    checked, unchecked = (
        create_engine(model, make_box("20 CH4 + 40 O2"), "bussi", 3000, device=device)
        for _ in range(2)
    )
    for _ in range(3):
        checked.run_steps(30)
        expected = Committee(model, checked.get_atoms()).compute_deviation(checked.positions)
        np.testing.assert_allclose(checked.compute_deviation(), expected, atol=1e-4)
    unchecked.run_steps(90)
    assert checked.get_thermo() == unchecked.get_thermo()
    np.testing.assert_array_equal(checked.positions, unchecked.positions)


@on_each_device
def test_trajectory_temperature_and_pressure_match_ase(shipped_model, device):
    atoms = make_box("5 CH4 + 10 O2", 0.5)
    engine = create_engine(shipped_model, atoms, "none", 4000, device=device)
    engine.run_steps(200)
    atoms.calc = firedamp.Calculator()
    VelocityVerlet(atoms, 0.25 * units.fs).run(200)
    np.testing.assert_allclose(engine.positions, atoms.positions, atol=1e-3)
    thermo, atom_count = engine.get_thermo(), len(atoms)
    temperature = atoms.get_temperature() * atom_count / (atom_count - 1)
    assert thermo.temperature_K == pytest.approx(temperature, 1e-3)
    pressure = -atoms.get_stress(include_ideal_gas=True)[:3].mean() / units.bar
    assert thermo.pressure_bar == pytest.approx(pressure, abs=20)


@on_each_device
def test_energy_is_conserved_during_reactions(shipped_model, device):
    atoms = make_box("20 CH4 + 40 O2 + 10 OH + 5 H")
    equilibration = create_engine(shipped_model, atoms, "bussi", 4000, device=device)
    equilibration.run_steps(4000)
    atoms = equilibration.get_atoms()
    engine = create_engine(shipped_model, atoms, "none", 4000, timestep=0.1, device=device)
    changes = engine.run_steps(10_000)
    energies_per_atom = sample_thermo(engine, 200, 100)["total_eV"] / len(atoms)
    assert len(changes)
    assert np.ptp(energies_per_atom) < 1e-4


@on_each_device
def test_non_finite_force_stops_the_run_and_names_the_atoms(shipped_model, device):
    table, elements = shipped_model.members[0]["table"].copy(), shipped_model.card.elements
    table[elements.index("H") * (len(elements) + 1), : table.shape[1] // 2] = np.nan
    atoms = Atoms("OH2", [[0, 30, 0], [0, 0, 0], [8, 0, 0]])
    atoms.set_velocities([[0, 0, 0], [1, 0, 0], [-1, 0, 0]])
    model = Model(shipped_model.card, (shipped_model.members[0] | {"table": table},))
    engine = create_engine(model, atoms, "none", 1, device=device)
    with pytest.raises(firedamp.UnphysicalError, match="not finite, nor the force on atoms H1, H2"):
        engine.run_steps(400)


def test_neighbour_list_grows_during_a_run(shipped_model):
    atoms = Atoms("O2", [[0, 0, 0], [0.7, 0.7, 0.7]], cell=[8, 8, 8]).repeat(5)
    inwards = atoms.positions.mean(axis=0) - np.repeat(atoms.positions[::2], 2, axis=0)
    atoms.set_velocities(inwards / (270 * units.fs))
    engine = create_engine(shipped_model, atoms, "none", 300)
    capacity = engine._loop.neighbours.candidate_slots.size
    engine.run_steps(600)
    assert engine._loop.neighbours.candidate_slots.size > capacity
    atoms.calc = firedamp.Calculator()
    VelocityVerlet(atoms, 0.25 * units.fs).run(600)
    np.testing.assert_allclose(engine.positions, atoms.positions, atol=1e-3)


def test_snapshot_of_other_atoms_is_rejected_with_both_shapes(shipped_model):
    snapshot = create_engine(shipped_model, make_box("3 H2"), "none", 300).take_snapshot()
    with pytest.raises(firedamp.InputError, match=r"'positions' has shape \(6, 3\).*\(8, 3\)"):
        create_engine(shipped_model, make_box("4 H2"), "none", 300, snapshot=snapshot)
