"""Stochastic cell rescaling."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, molecule
from ase.constraints import FixAtoms

from firedamp.md.barostat import Barostat
from firedamp.md.bond_graph import build_bond_graph
from firedamp.md.config import MDConfig
from firedamp.md.force_providers import ForceProvider, ModelForceProvider
from firedamp.md.state import create_system_state
from firedamp.utils.errors import InputError
from firedamp.utils.units import BAR, BOLTZMANN
from support.md_engines import assert_identical_state, create_engine, sample_thermo


def create_dense_methane():
    atoms = molecule("CH4", cell=[4.2, 4.2, 4.2], pbc=True).repeat((2, 2, 1))
    atoms.wrap()
    return atoms


def test_ideal_gas_has_the_volume_and_fluctuations_of_its_molecules():
    """V follows a gamma distribution with the mean N kT / P and the variance V² / N."""
    atoms = molecule("O2", cell=[10, 10, 10], pbc=True).repeat((4, 2, 2))
    config = MDConfig(temperature=500, timestep_fs=1, thermostat="bussi", coupling_fs=100, seed=3)
    state, forces = create_system_state(("O",), atoms, config), np.zeros((32, 3))
    barostat, graph = (
        Barostat(state, config, 20),
        build_bond_graph(np.arange(32).reshape(16, 2), 32),
    )
    volumes = []
    for _ in range(3000):
        move = barostat.draw_move(state, graph, forces, 0.0)
        barostat.finish_move(move, forces, 0.0)
        state.integrator.counters[0] += barostat.interval
        state.template.cell[:], state.integrator.positions[:] = move.cell, move.positions
        state = state._replace(volume=state.volume * np.exp(move.strain))
        volumes.append(state.volume)
    volumes = np.array(volumes[100:]) / (16 * BOLTZMANN * 500 / (20 * BAR))
    assert volumes.mean() == pytest.approx(1, abs=0.05)
    assert volumes.std() == pytest.approx(1 / 4, rel=0.12)
    lengths = np.linalg.norm(move.positions[::2] - move.positions[1::2], axis=1)
    np.testing.assert_allclose(lengths, atoms.get_distance(0, 1))


@pytest.mark.parametrize("is_fused", [True, False])
def test_compression_conserves_energy_and_resumes_exactly(shipped_model, is_fused):
    def create_compressed_engine(snapshot=None):
        atoms = create_dense_methane()
        potential = shipped_model if is_fused else ModelForceProvider(shipped_model, atoms)
        return create_engine(
            potential, atoms, "bussi", 600, timestep=0.5, pressure_bar=50_000, snapshot=snapshot
        )

    engine = create_compressed_engine()
    assert np.ptp(sample_thermo(engine, 13, 100)["conserved_eV"]) < 0.05
    assert engine.state.volume < 0.85 * create_dense_methane().get_volume()
    resumed = create_compressed_engine(engine.take_snapshot())
    for one in engine, resumed:
        one.run_steps(130)
    assert_identical_state(resumed, engine)


def test_periodic_network_is_scaled_atom_by_atom(shipped_model):
    atoms = bulk("C", a=3.6, cubic=True).repeat(2)
    engine = create_engine(shipped_model, atoms, "bussi", 300, timestep=1, pressure_bar=1)
    fractions = atoms.get_scaled_positions(wrap=False)
    engine._apply_barostat(engine._barostat)
    assert engine.state.volume != atoms.get_volume()
    np.testing.assert_allclose(engine.get_atoms().get_scaled_positions(wrap=False), fractions)


class NoStress(ForceProvider):
    def compute_forces(self, positions, cell):
        return 0.0, np.zeros_like(positions)


@pytest.mark.parametrize(
    ("options", "thermostat", "message"),
    [
        ({"pbc": [True, True, False]}, "bussi", "periodic in all three"),
        ({"constraint": FixAtoms([0])}, "bussi", "fixed atoms"),
        ({}, "none", "needs a thermostat"),
        ({}, "bussi", "needs the stress"),
    ],
)
def test_unsupported_system_is_refused(options, thermostat, message):
    atoms = Atoms("Ar2", [[0, 0, 0], [4, 0, 0]], **{"cell": [9, 9, 9], "pbc": True} | options)
    with pytest.raises(InputError, match=message):
        create_engine(NoStress(), atoms, thermostat, 300, pressure_bar=1)
