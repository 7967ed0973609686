"""`firedamp.Simulation`, as a notebook uses it."""

import signal

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk
from ase.calculators.emt import EMT
from ase.calculators.singlepoint import SinglePointCalculator

import firedamp
from firedamp.api.simulation import Simulation
from support.common import make_box


def test_trajectory_species_and_events_match_burn(tmp_path):
    atoms, options = make_box("4 CH4 + 4 O2 + 4 OH + 4 H", 0.5), {"temperature": 3800, "seed": 5}
    expected = firedamp.burn(start=atoms, time="1ps", out=tmp_path / "run", **options)
    simulation = Simulation(atoms, **options)
    for steps in 1, 332, 667:
        simulation.run_steps(steps)
        assert simulation.species.total() > 0  # reading it must not disturb later events
    simulation.run_for("0.5ps")
    assert (simulation.step, simulation.time_ps) == (2000, 1.0)
    thermo = np.genfromtxt(tmp_path / "run" / "thermo.csv", delimiter=",", names=True)[-1]
    assert simulation.thermo.potential_eV == pytest.approx(thermo["potential_eV"], rel=1e-5)
    assert len(expected.events) > 2
    for column in "equation", "step":
        assert simulation.events[column].tolist() == expected.events[column].tolist()
    assert simulation.events.time_ps.tolist() == pytest.approx(expected.events.time_ps.tolist())
    final_counts = expected.species.iloc[-1]
    assert dict(simulation.species) == final_counts[final_counts > 0].to_dict()
    assert not atoms.has("momenta")


def test_calculator_is_taken_from_the_argument_or_the_atoms():
    atoms = bulk("Cu", cubic=True).repeat((2, 1, 1))
    explicit = Simulation(atoms, calculator=EMT(), temperature=600, timestep="2fs")
    atoms.calc = EMT()
    attached = Simulation(atoms, temperature=600, timestep="2fs")
    assert attached.thermo.potential_eV == pytest.approx(atoms.get_potential_energy())
    for simulation in explicit, attached:
        simulation.run_for("10fs")
        simulation.set_cell(1.01 * atoms.cell.array)
    np.testing.assert_allclose(explicit.atoms.positions, attached.atoms.positions, atol=1e-9)
    assert attached.atoms.get_volume() == pytest.approx(1.01**3 * atoms.get_volume())
    assert (attached.species.total(), len(attached.events)) == (1, 0)


def test_stored_results_on_the_atoms_are_not_a_calculator():
    atoms = make_box("3 H2")
    expected = Simulation(atoms).thermo
    atoms.calc = SinglePointCalculator(atoms, energy=1.0, forces=np.zeros((6, 3)))
    assert Simulation(atoms).thermo == expected


def test_ctrl_c_stops_between_steps_and_the_run_continues():
    class InterruptingEMT(EMT):
        call_count = 0

        def calculate(self, *arguments):
            self.call_count += 1
            if self.call_count == 5:
                signal.raise_signal(signal.SIGINT)
            super().calculate(*arguments)

    atoms = Atoms("Cu2", [[0, 0, 0], [2.2, 0, 0]])
    actual, expected = (Simulation(atoms, calculator=c) for c in (InterruptingEMT(), EMT()))
    with pytest.raises(KeyboardInterrupt):
        actual.run_steps(10_000)
    assert 0 < actual.step < 10_000  # it ends the current chunk of steps
    actual.run_steps(5), expected.run_steps(actual.step)
    np.testing.assert_array_equal(actual.atoms.positions, expected.atoms.positions)


def test_energy_drift_stops_the_run_permanently():
    simulation = Simulation(make_box("20 H2 + 10 O2"), temperature=4000, timestep="1fs")
    with pytest.raises(firedamp.UnphysicalError, match="drifted") as error:
        simulation.run_for("20ps")
    step = simulation.step
    with pytest.raises(firedamp.UnphysicalError) as repeated:
        simulation.run_steps()
    assert (str(repeated.value), simulation.step) == (str(error.value), step)


def test_unknown_fuel_needs_allow_extrapolation():
    atoms = make_box("2 toluene + 4 O2")
    with pytest.raises(firedamp.UnphysicalError, match="outside the model's range"):
        Simulation(atoms, model="cho")
    assert Simulation(atoms, model="cho", allow_extrapolation=True).species["O2"] == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"timestep": 0.5}, "`timestep.* needs a unit"),
        ({"temperature": -1}, "`temperature` cannot be -1"),
        ({"thermostat": "nose"}, "`thermostat` cannot be 'nose'"),
        ({"ramp_to": 4000}, "`ramp_time`"),
        ({"model": "cho", "calculator": EMT()}, "not both"),
        ({"calculator": EMT}, "instance of an ASE calculator"),
        ({"keep_velocities": True}, "no velocities"),
    ],
)
def test_invalid_options_are_named(options, message):
    with pytest.raises(firedamp.InputError, match=message):
        Simulation(make_box("3 H2"), **options)


@pytest.mark.parametrize("steps", [-1, 2.5, "1ps"])
def test_invalid_step_counts_are_rejected(steps):
    with pytest.raises(firedamp.InputError, match="`steps` cannot be"):
        Simulation(make_box("3 H2")).run_steps(steps)
