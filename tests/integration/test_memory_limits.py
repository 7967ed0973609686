"""Input that cannot fit in memory is rejected quickly, with its cause."""

import resource
import subprocess
import sys

import numpy as np
import psutil
import pytest
from ase.build import bulk
from typer.testing import CliRunner

import firedamp
from firedamp import InputError
from firedamp.cli.main import app
from firedamp.geometry.neighbours import find_pairs
from firedamp.parallel.executor import open_executor
from firedamp.utils import memory
from firedamp.utils.atomic_io import report_corruption
from support.common import build_cli_command, make_box

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs cgroups and RLIMIT_AS")


@pytest.fixture
def set_cgroup(tmp_path, monkeypatch):
    """Return a function that mocks /proc/self/cgroup and the files under /sys/fs/cgroup."""

    def write_files(membership, files):
        for name, text in {"membership": membership, **files}.items():
            path = tmp_path / "cgroup" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
        monkeypatch.setattr(memory, "_CGROUP_MEMBERSHIP", tmp_path / "cgroup" / "membership")
        monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path / "cgroup")

    return write_files


@pytest.fixture
def set_available_memory(set_cgroup):
    def write_limit(size):
        set_cgroup("0::/", {"memory.max": psutil.Process().memory_info().rss + int(size)})

    return write_limit


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 10**9}),
        ("0::/slurm/job/step", {"slurm/job/memory.max": 10**9, "slurm/job/step/memory.max": "max"}),
        ("4:memory:/docker/abc\n1:cpu:/\n0::/", {"memory/memory.limit_in_bytes": 10**9}),
        (
            "4:memory:/job",
            {"memory/memory.limit_in_bytes": 2**63, "memory/job/memory.limit_in_bytes": 10**9},
        ),
    ],
    ids=["v2 container", "v2 batch job", "v1 container", "v1 batch job"],
)
def test_cgroup_limit_is_found(set_cgroup, membership, files):
    set_cgroup(membership, files)
    assert str(memory.get_memory_limit()) == "the cgroup's limit is 1.0 GB"


def test_physical_memory_is_the_limit_without_a_cgroup_limit(set_cgroup):
    set_cgroup("0::/user", {"user/memory.max": "max", "other/memory.max": 1000})
    limit = memory.get_memory_limit(shared_only=True)
    assert limit.total_bytes == psutil.virtual_memory().total


@linux_only
def test_ten_million_atoms_are_rejected_under_ulimit(tmp_path):
    def limit_address_space():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))

    arguments = build_cli_command(
        "burn", "methane", "--atoms", 10_000_000, "--out", tmp_path / "run"
    )
    result = subprocess.run(
        arguments, capture_output=True, text=True, timeout=100, preexec_fn=limit_address_space
    )
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert "GB of memory" in result.stderr and "`ulimit -v` is 3.0 GB" in result.stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("options", [{}, {"replicas": 2}])
def test_large_box_is_rejected_under_a_cgroup_limit(set_available_memory, tmp_path, options):
    set_available_memory(2e9)
    with pytest.raises(InputError, match=r"900,000 atoms needs about 3\.\d GB.*cgroup's limit"):
        firedamp.burn("methane", atoms=900_000, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_neighbour_list_that_cannot_grow_is_rejected(set_available_memory, tmp_path):
    atoms = bulk("C", cubic=True).repeat(9)  # needs 70 MB, but only once the list has grown
    set_available_memory(45e6)
    with pytest.raises(InputError, match="neighbours for each of 5,832 atoms"):
        find_pairs(atoms, 7.5)
    atoms = bulk("C", cubic=True).repeat(12)
    atoms.pbc = False  # so its density is unknown until the first search
    set_available_memory(45e6)
    with pytest.raises(InputError, match="neighbours for each of 13,824 atoms"):
        firedamp.burn(start=atoms, out=tmp_path / "run")


def test_large_starting_structure_is_rejected(set_available_memory, tmp_path):
    atoms = make_box("methane").repeat(4)
    set_available_memory(150e6)
    with pytest.raises(InputError, match="A simulation of 57,600 atoms needs about"):
        firedamp.burn(start=atoms, out=tmp_path / "run")


@pytest.mark.parametrize(
    ("run_command", "cause"),
    [
        (lambda path, out: firedamp.burn(start=path, out=out), "with 200,000 atoms, needs"),
        (lambda path, out: firedamp.analyze(path, out=out), "200,000 atoms needs"),
    ],
    ids=["burn", "analyze"],
)
def test_large_file_is_rejected(set_available_memory, tmp_path, run_command, cause):
    rows = (f"O {4 * x} {4 * y} {4 * z}\n" for x, y, z in np.ndindex(50, 50, 80))
    path = tmp_path / "large.extxyz"
    path.write_text("200000\nProperties=species:S:1:pos:R:3\n" + "".join(rows))
    set_available_memory(20e6)
    with pytest.raises(InputError, match=cause):
        run_command(path, tmp_path / "output")


def test_default_worker_count_fits_in_memory(set_available_memory, tmp_path, monkeypatch):
    worker_counts = []

    def record_worker_count(config, worker_count, estimated_seconds):
        worker_counts.append(worker_count)
        return open_executor(config, 1)

    monkeypatch.setattr("firedamp.simulation.replica_scheduler.open_executor", record_worker_count)
    monkeypatch.setattr("firedamp.simulation.replica_scheduler.resolve_thread_count", lambda _: 64)
    set_available_memory(1.15e9)  # two workers of 0.4 GB
    firedamp.burn("4 H2", time="1fs", replicas=3, out=tmp_path / "run")
    assert worker_counts == [2]


def test_memory_error_in_a_command_gives_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "firedamp.simulation.initial_structure.build_box", lambda *_: np.empty(2**60, np.uint8)
    )
    result = CliRunner().invoke(app, ["burn", "--out", str(tmp_path / "run")])
    assert result.exit_code == 2
    assert "Error: Out of memory (Unable to allocate 1.00 EiB" in result.stderr


def test_memory_error_while_reading_is_not_reported_as_damage_alone(tmp_path):
    with (
        pytest.raises(InputError, match=r"^Out of memory.*large"),
        report_corruption(tmp_path, "history"),
    ):
        np.empty(2**60, np.uint8)
