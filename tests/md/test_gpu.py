"""The GPU kernels against the CPU's. Without `-m gpu`, they run in Triton's interpreter."""

import json
import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from ase import Atoms, units

import firedamp
from firedamp.backends import devices
from firedamp.md.backends import move_to_device
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.force_providers import ModelForceProvider
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.md.state import PauseSchedule
from firedamp.potential.architecture import Compact, DeepPotSE
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import Model, load_model
from firedamp.utils.errors import CalculationError
from support.common import ROOT, make_box, make_random_model, run_firedamp
from support.deepmd_reference import random_tree, save_yaml

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Triton is built for Linux alone")


@pytest.fixture(params=["interpreter", pytest.param("hardware", marks=pytest.mark.gpu)])
def gpu(request, monkeypatch):
    if request.param == "hardware":
        return devices.find_gpu("cuda")
    from support.triton_interpreter import InterpreterDevice

    interpreter = InterpreterDevice()
    monkeypatch.setattr(devices, "_get_gpu", lambda: interpreter)
    return interpreter


@cache
def get_small_model(scale=1.0):
    """The interpreter's run time grows with a model's size. With `scale` 0, forces are zero."""
    model = make_random_model(DeepPotSE(embedding=(2, 4), axis=2, hidden=(4,), cutoff=3.0))
    member = model.members[0]
    return Model(model.card, (member | {"readout": scale * member["readout"]},))


def create_committee():
    return Model(get_small_model().card, (*get_small_model().members, *get_small_model(2).members))


def create_cpu_engine(model, atoms, thermostat="none", seed=1, timestep=2, snapshot=None):
    config = MDConfig(
        temperature=3000, timestep_fs=timestep, thermostat=thermostat, coupling_fs=5, seed=seed
    )
    if not atoms.has("momenta"):
        draw_thermal_velocities(atoms, 1000, np.random.default_rng(seed))
    return CpuEngine(model, atoms, config, snapshot=snapshot)


def assert_same_forces(gpu, model, boxes):
    from firedamp.potential.gpu.evaluator import GpuEvaluator

    actual = GpuEvaluator(gpu, model, boxes).evaluate(
        np.array([atoms.positions for atoms in boxes])
    )
    for atoms, energies, forces, virials in zip(boxes, *actual, strict=True):
        evaluator = CpuEvaluator(model, atoms)
        evaluator.evaluate(atoms.positions)
        assert abs(evaluator.forces).max() > 0.01
        np.testing.assert_allclose(forces, evaluator.forces, atol=3e-4, rtol=1e-5)
        np.testing.assert_allclose(virials.sum(axis=0), evaluator.virial, atol=1e-4 * len(atoms))
        assert energies.sum() == pytest.approx(
            evaluator.energy - evaluator.isolated_energy, abs=1e-3
        )


def test_shipped_model_matches_the_cpu_in_boxes_of_different_density(gpu, shipped_model):
    boxes = [make_box("2 CH4 + 4 O2 + NH3 + N2 + NO + 2 Ar", density) for density in (0.25, 1.0)]
    boxes[1].rattle(0.1, seed=1)
    assert_same_forces(gpu, shipped_model, boxes)


@pytest.mark.parametrize(
    "architecture",
    [
        Compact(channels=(20, 18, 3, 0), cubic=2, hidden=(24, 24, 10), cutoff=4.0),
        Compact(channels=(3, 2, 0, 5), cubic=0, hidden=(7,)),
        DeepPotSE(embedding=(3, 6, 12), axis=12, hidden=(70, 70), cutoff=4.0),
    ],
)
def test_forces_match_the_cpu_for_any_layer_sizes_and_elements(gpu, architecture):
    model = make_random_model(architecture, ("Ar", "C", "H", "N", "O"))
    assert_same_forces(gpu, model, [make_box("2 NH3 + 2 Ar + 3 H2 + CO2", 0.2)])


def test_imported_deepmd_model_matches_the_cpu(gpu, tmp_path):
    model = load_model(save_yaml(random_tree(), tmp_path / "theirs.yaml"))
    assert_same_forces(gpu, model, [make_box("2 CH4 + 2 O2", 0.3)])


@pytest.mark.parametrize("pbc", [(1, 1, 1), (1, 0, 1), (0, 0, 0)], ids=str)
def test_forces_match_the_cpu_in_any_cell_after_the_list_grows(gpu, pbc):
    atoms = make_box("10 H2 + 4 CO", 0.7)
    atoms.set_cell(
        atoms.cell.array @ [[0.6, 0.1, 0], [-0.3, 1, 0], [0.2, 0.3, 1]], scale_atoms=True
    )
    atoms.wrap()
    atoms.pbc = pbc
    images = np.random.default_rng(0).integers(-50, 50, (len(atoms), 3)) * atoms.pbc
    atoms.positions += images @ atoms.cell.array - 17.3
    assert_same_forces(gpu, get_small_model(), [atoms])


def assert_same_state(actual, expected, tolerance=1e-5):
    actual, expected = actual.take_snapshot(), expected.take_snapshot()
    assert actual.step == expected.step
    assert actual.closest_approach == pytest.approx(expected.closest_approach, abs=tolerance)
    np.testing.assert_allclose(actual.thermo, expected.thermo, rtol=10 * tolerance, atol=tolerance)
    for name in "positions", "velocities", "link_count", "bond_count", "sound_at":
        np.testing.assert_allclose(actual.arrays[name], expected.arrays[name], atol=tolerance)


@pytest.mark.parametrize("thermostat", ["none", "bussi", "berendsen"])
@pytest.mark.long
def test_trajectories_match_the_cpu_when_one_box_is_ahead(gpu, thermostat):
    model = get_small_model()
    expected, runs = (
        [
            create_cpu_engine(model, make_box("CH4 + 3 O2", seed=k), thermostat, k, 0.5)
            for k in (1, 2)
        ]
        for _ in range(2)
    )
    runs[1].run_steps(3)
    runs = move_to_device("cuda", model, runs, PauseSchedule(lambda step: min(step + 2, 5)))
    runs[0].run_steps(1)
    for run, other in zip(runs, expected, strict=True):
        run.run_steps(5 - run.step)
        other.run_steps(5)
        assert_same_state(run, other)


def test_langevin_heats_with_zero_momentum_and_a_conserved_quantity(gpu):
    engine = create_cpu_engine(get_small_model(0), make_box("64 H", 0.001), "langevin")
    initial, (run,) = engine.get_thermo(), move_to_device("cuda", get_small_model(0), [engine])
    run.run_steps(6)
    assert run.get_thermo().temperature_K == pytest.approx(3000 - 2000 * np.exp(-12 / 5), rel=0.3)
    assert run.get_thermo().conserved_eV == pytest.approx(initial.conserved_eV, abs=1e-6)
    np.testing.assert_allclose(run.get_atoms().get_momenta().sum(axis=0), 0, atol=1e-7)


def create_moving_atoms(symbols, positions, speeds):
    """Return atoms at `positions` (x, y) that move along x with `speeds` in Å per step."""
    atoms = Atoms(symbols, np.pad(positions, [(0, 0), (0, 1)]), cell=[30, 30, 30], pbc=True)
    atoms.set_velocities(np.outer(speeds, [1, 0, 0]) / (2 * units.fs))
    return atoms


def create_short_lifetime_engine(atoms, lifetime, snapshot=None):
    run = create_cpu_engine(get_small_model(0), atoms, snapshot=snapshot)
    tracker = run.state.tracker._replace(lifetime=lifetime, overbonded_timeout=2)
    run.state = run.state._replace(tracker=tracker)
    return run


@pytest.mark.long
def test_bond_changes_match_the_cpu_also_after_resuming_on_it(gpu):
    atoms = create_moving_atoms(
        "O2" + "CHO" + "H2" + "CH",  # dissociation; H transfer; a near miss; association
        [(0, 0), (1.2, 0), (0, 6), (1.1, 6), (2.8, 6), (0, 12), (1.8, 12.9), (0, 18), (2.2, 18.9)],
        [0, 0.4, 0, 0.11, 0, 1.3, 0, 0.3, 0],
    )
    expected = create_short_lifetime_engine(atoms, 3)
    runs = move_to_device(
        "cuda",
        get_small_model(0),
        [create_short_lifetime_engine(atoms, 3), create_short_lifetime_engine(atoms, 3)],
    )
    early_changes = expected.run_steps(6)
    for run in runs:
        np.testing.assert_array_equal(run.run_steps(6), early_changes)
        assert_same_state(run, expected)
    resumed = create_short_lifetime_engine(atoms, 3, runs[1].take_snapshot())
    late_changes = expected.run_steps(3)
    for run in resumed, *runs:
        assert sorted(run.run_steps(3).tolist()) == sorted(late_changes.tolist())
    changes = [row[1:] for row in (*early_changes.tolist(), *late_changes.tolist())]
    assert sorted(changes) == [[0, 1, 0], [2, 3, 0], [3, 4, 1], [7, 8, 1]]


@pytest.mark.long
def test_ring_openings_match_the_cpu(gpu):
    # Three triangles whose base grows from 1.7 to 2.3 Å, with the apex at each rank of index;
    # then a ring that stays within the ring distance, and a pair with no common neighbour.
    triangle = np.array([(-0.85, 0), (0.85, 0), (0, 1.1)])
    orders = [0, 1, 2], [0, 2, 1], [2, 0, 1], [0, 1, 2], [0, 1]
    speeds = [
        np.array([-v, v, 0])[o] for v, o in zip([0.05] * 3 + [0.02, 0.05], orders, strict=True)
    ]
    positions = [triangle[order] + (0, 5 * k) for k, order in enumerate(orders)]
    atoms = create_moving_atoms(
        "CCO" + "COC" + "OCC" + "CCO" + "CC", np.vstack(positions), np.hstack(speeds)
    )
    expected = create_short_lifetime_engine(atoms, 1)
    (run,) = move_to_device("cuda", get_small_model(0), [create_short_lifetime_engine(atoms, 1)])
    for changes in expected.run_steps(6), run.run_steps(6):
        assert sorted(changes.tolist()) == [[4, 0, 1, 0], [4, 3, 5, 0], [4, 7, 8, 0]]
    assert_same_state(run, expected)


@pytest.mark.parametrize(
    ("atoms", "cause"),
    [
        (
            create_moving_atoms("CO2", [(0, 9), (0, 0), (3, 0)], [0, 0, -0.85]),
            "O1, O2 are 0.45 Å apart",
        ),
        (
            create_moving_atoms("HC3", [(0, 0), (1.2, 0), (-1.2, 0), (1.8, 1.3)], [0, 0, 0, -0.45]),
            "H0 stays",
        ),
    ],
)
@pytest.mark.long
def test_unstable_box_stops_as_on_the_cpu_and_the_other_continues(gpu, atoms, cause):
    stationary = atoms.copy()
    stationary.set_velocities(0 * stationary.positions)
    expected = create_short_lifetime_engine(atoms, 0)
    stable, unstable = move_to_device(
        "cuda",
        get_small_model(0),
        [create_short_lifetime_engine(stationary, 0), create_short_lifetime_engine(atoms, 0)],
    )
    stable.run_steps(7)
    messages = set()
    for run in unstable, expected:
        with pytest.raises(firedamp.UnphysicalError, match=cause) as error:
            run.run_steps(7)
        messages.add(str(error.value))
    assert (len(messages), stable.step, stable.is_valid) == (1, 7, True)
    np.testing.assert_allclose(unstable.get_atoms().positions, expected.positions, atol=1e-6)


@pytest.mark.long
def test_chunk_that_overflows_is_repeated_with_its_deviation_check(gpu, monkeypatch):
    monkeypatch.setattr("firedamp.potential.gpu.evaluator._INITIAL_PAIR_CAPACITY", 8)
    atoms = Atoms("H", cell=[3.2] * 3).repeat(3)
    atoms.set_velocities((atoms.positions.mean(axis=0) - atoms.positions) / (20 * units.fs))
    expected, start = (create_cpu_engine(create_committee(), atoms) for _ in range(2))
    (run,) = move_to_device(
        "cuda", create_committee(), [start], PauseSchedule(lambda step: min(step + 2, 4), 2)
    )
    for _ in range(2):
        run.run_steps(2), expected.run_steps(2)
        np.testing.assert_allclose(run.compute_deviation(), expected.compute_deviation(), atol=1e-5)
    assert run._batch._evaluator.neighbours.pair_capacity > 8
    assert_same_state(run, expected)


def test_non_finite_member_gives_an_infinite_deviation_on_both_devices(gpu):
    model = Model(
        get_small_model().card, (*get_small_model().members, *get_small_model(np.nan).members)
    )
    engine = create_cpu_engine(model, make_box("1 CH4 + 1 O2"))
    assert engine.compute_deviation().tolist() == [np.inf] * 7
    (engine,) = move_to_device("cuda", model, [engine])
    assert engine.compute_deviation().tolist() == [np.inf] * 7


def test_thermostat_or_provider_without_a_gpu_form_is_rejected(gpu, monkeypatch, tmp_path):
    monkeypatch.delattr("firedamp.md.thermostats.berendsen.GPU_KERNEL")
    options = {"mixture": "CH4 + 2 O2", "time": "1fs", "out": tmp_path / "run", "device": "cuda"}
    with pytest.raises(firedamp.InputError, match=r'"berendsen"` is not implemented on a GPU'):
        firedamp.burn(**options, thermostat="berendsen")
    assert not options["out"].exists()
    model, atoms = get_small_model(), make_box("1 CH4 + 1 O2")
    engine = create_cpu_engine(ModelForceProvider(model, atoms), atoms)
    with pytest.raises(firedamp.InputError, match="bias potential is not implemented on a GPU"):
        move_to_device("cuda", model, [engine])


def test_wrong_forces_are_detected_before_the_run(gpu):
    with pytest.raises(CalculationError, match="differ from the CPU's"):
        move_to_device(
            "cuda",
            get_small_model(1.1),
            [create_cpu_engine(get_small_model(), make_box("CH4 + 2 O2"))],
        )


def test_insufficient_memory_is_rejected_before_anything_is_written(gpu, monkeypatch, tmp_path):
    monkeypatch.setattr(gpu, "get_free_bytes", lambda: 1000)
    options = {"mixture": "CH4 + 2 O2", "time": "1fs", "out": tmp_path / "run"}
    with pytest.raises(firedamp.InputError, match=r"9 atoms need .* GB free"):
        firedamp.burn(**options, device="cuda")
    assert not options["out"].exists()


@pytest.mark.long
def test_replicas_resume_from_gpu_to_cpu_and_back(gpu, tmp_path):
    create_committee().save(tmp_path / "model.npz")
    options = {"mixture": "CH4 + 2 O2", "replicas": 2, "model": tmp_path / "model.npz"}
    options |= {"save_every": "1fs", "temperature": 300}
    expected = firedamp.burn(**options, time="4fs", device="cpu", out=tmp_path / "cpu")
    firedamp.burn(**options, time="1.5fs", device="cuda", out=tmp_path / "both")
    firedamp.resume(tmp_path / "both", time="2.5fs", device="cpu")
    actual = firedamp.resume(tmp_path / "both", time="4fs", device="cuda")
    for name in "300K-1", "300K-2":
        table, expected_table = (
            np.loadtxt(run.folder / "replicas" / name / "thermo.csv", delimiter=",", skiprows=1)
            for run in (actual, expected)
        )
        np.testing.assert_allclose(table, expected_table, rtol=1e-3, atol=1e-4)


@pytest.mark.long
def test_replicas_run_in_batches_on_low_memory_despite_a_corrupt_one(gpu, tmp_path, monkeypatch):
    get_small_model().save(tmp_path / "model.npz")
    options = {"mixture": "9 O", "replicas": 3, "temperature": 300, "model": tmp_path / "model.npz"}
    firedamp.burn(**options, time="1fs", device="cpu", out=tmp_path / "run")
    (tmp_path / "run/replicas/300K-1/history/000001.npz").write_bytes(b"damaged")
    monkeypatch.setattr(gpu, "get_free_bytes", lambda: 20_000)  # each box needs 13 kB
    with pytest.raises(CalculationError, match="1 of 3 replicas failed"):
        firedamp.resume(tmp_path / "run", time="1.5fs", device="cuda")
    replicas = json.loads((tmp_path / "run" / "summary.json").read_text())["replicas"]
    assert [replica["status"] for replica in replicas] == ["failed", "finished", "finished"]


def read_tables(run):
    return [(run / name).read_text() for name in ("thermo.csv", "species.csv", "events.csv")]


@pytest.mark.gpu
@pytest.mark.parametrize("thermostat", ["bussi", "langevin"])
def test_results_are_bitwise_independent_of_resuming_and_replica_count(tmp_path, thermostat):
    options = {"mixture": "H2", "atoms": 150, "temperature": 4500, "thermostat": thermostat}
    firedamp.burn(**options, replicas=3, time="3ps", device="cuda", out=tmp_path / "whole")
    firedamp.burn(**options, replicas=1, time="1.2345ps", device="cuda", out=tmp_path / "parts")
    parts = firedamp.resume(tmp_path / "parts", replicas=2, time="3ps", device="cuda")
    assert parts.summary["events"]
    for name in "4500K-1", "4500K-2":
        expected, actual = (
            read_tables(tmp_path / run / "replicas" / name) for run in ("whole", "parts")
        )
        assert actual == expected


@pytest.mark.gpu
def test_bond_changes_of_a_reacting_box_match_the_cpu(shipped_model):
    engine = create_cpu_engine(
        shipped_model, make_box("100 CH4 + 200 O2 + 30 OH + 30 H"), "bussi", timestep=0.5
    )
    (run,), all_changes = move_to_device("cuda", shipped_model, [engine]), []
    for _ in range(40):  # the trajectories diverge, so each interval starts from a snapshot
        run.run_steps(400)
        expected = create_cpu_engine(
            shipped_model, run.get_atoms(), "bussi", timestep=0.5, snapshot=run.take_snapshot()
        )
        changes = run.run_steps(120).tolist()
        assert changes == sorted(expected.run_steps(120).tolist())
        all_changes += changes
    assert len(all_changes) > 50


@pytest.mark.gpu
def test_training_errors_match_the_cpu(tmp_path):
    labels = ROOT / "data" / "labels" / "classes.extxyz.xz"
    cpu, cuda = (
        firedamp.train(labels, steps=300, device=device, out=tmp_path / device).errors["Validation"]
        for device in ("cpu", "cuda")
    )
    assert cuda.force.mae == pytest.approx(cpu.force.mae, rel=0.05)


@pytest.mark.long
def test_without_a_gpu_cuda_is_rejected_and_auto_logs_the_cpu(tmp_path):
    burn = "burn", "H2", "--atoms", 12, "--time", "1fs", "--out", tmp_path / "run"
    rejected = run_firedamp(*burn, "--device", "cuda")
    assert (rejected.returncode, "No GPU can be used" in rejected.stderr) == (2, True)
    labels = ROOT / "tests" / "fixtures" / "stored" / "first" / "labels.extxyz"
    rejected = run_firedamp("train", labels, "--device", "cuda", "--out", tmp_path / "model")
    assert (rejected.returncode, "JAX finds no GPU" in rejected.stderr) == (2, True)
    assert "Running on the CPU" in run_firedamp(*burn).stderr


@pytest.mark.parametrize("capability", [80, 90])
@pytest.mark.long
def test_every_kernel_compiles(capability):
    environment = {name: v for name, v in os.environ.items() if name != "TRITON_INTERPRET"}
    command = [
        sys.executable,
        ROOT / "tests" / "support" / "compile_gpu_kernels.py",
        str(capability),
    ]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.split().count(f"sm_{capability}{'a' * (capability == 90)}") == 13
