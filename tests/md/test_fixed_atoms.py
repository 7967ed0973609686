"""Atoms that ASE's `FixAtoms` holds."""

from typing import get_args

import numpy as np
import pytest
from ase.build import molecule
from ase.constraints import FixAtoms

from firedamp.md.integrator import get_fixed_mask
from firedamp.md.thermostats import ThermostatName
from firedamp.utils.units import BOLTZMANN
from support.md_engines import assert_identical_state, create_engine, sample_thermo


def create_ethane_with_fixed_carbon():
    atoms = molecule("C2H6", cell=[12, 12, 12], pbc=True)
    atoms.set_constraint(FixAtoms([0, 1]))
    return atoms


@pytest.mark.parametrize("thermostat", get_args(ThermostatName))
def test_fixed_atoms_stay_and_energy_is_conserved(shipped_model, thermostat):
    atoms = create_ethane_with_fixed_carbon()
    engine = create_engine(shipped_model, atoms, thermostat, 1000)
    assert engine.get_thermo().temperature_K == pytest.approx(1000)
    assert np.ptp(sample_thermo(engine, 10, 40)["conserved_eV"]) < 0.02
    final = engine.get_atoms()
    assert (final.positions != atoms.positions).any(axis=1).tolist() == [False] * 2 + [True] * 6
    assert np.flatnonzero(get_fixed_mask(final)).tolist() == [0, 1]
    assert engine.get_thermo().temperature_K == pytest.approx(final.get_temperature(), rel=1e-5)

    resumed = create_engine(shipped_model, atoms, thermostat, 1000, snapshot=engine.take_snapshot())
    for one in engine, resumed:
        one.run_steps(20)
    assert_identical_state(resumed, engine)


@pytest.mark.parametrize("thermostat", ["langevin", "bussi"])
def test_each_free_atom_has_three_degrees_of_freedom(shipped_model, thermostat):
    engine = create_engine(
        shipped_model, create_ethane_with_fixed_carbon(), thermostat, 1000, coupling=3
    )
    thermo = sample_thermo(engine, 400, 12)
    kinetic_energy = (thermo["total_eV"] - thermo["potential_eV"]).mean()
    assert kinetic_energy == pytest.approx(6 * 1.5 * BOLTZMANN * 1000, rel=0.08)
