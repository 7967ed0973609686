"""Real Dask workers in the jobs of a mock SLURM or PBS queue, on loopback."""

import os
import signal
import time
from functools import partial
from pathlib import Path

import ase.io
import dask
import pytest
from ase.build import molecule

from firedamp import CalculationError, InputError
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.executor import open_executor
from firedamp.parallel.queue_cluster import open_queue_cluster
from support.common import run_firedamp

# By queue system: the submit, cancel and status commands.
COMMANDS = {"slurm": ("sbatch", "scancel", "squeue"), "pbs": ("qsub", "qdel", "qstat")}
RUN_JOB = 'cp "$1" job.sh; setsid bash job.sh >> job.log 2>&1 & echo $! | tee -a submitted'
KILL_JOB = 'echo "$1" >> cancelled; kill -9 -- "-$1"'
HOLD_JOB = 'cp "$1" job.sh; echo $((100 + $(wc -l < submitted))) | tee -a submitted'
REFUSE_JOB = "echo 'error: Invalid account. Ask the help desk' >&2; exit 1"
# Source text, since a worker need not be able to import this file.
GET_WORKER = partial(eval, "(w := __import__('distributed').get_worker()).name, w.address", {})


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """The space in its name reaches the job script, in the paths of the TLS keys."""
    directory = tmp_path / "my runs"
    directory.mkdir()
    monkeypatch.chdir(directory)
    monkeypatch.setenv("PATH", f"{directory}{os.pathsep}{os.environ['PATH']}")
    Path("submitted").touch()
    Path("cancelled").touch()
    return directory


@pytest.fixture
def fast_polling(monkeypatch):
    monkeypatch.setattr("firedamp.parallel.batch_jobs._POLL_INTERVAL", 0)


def install_queue(system, submit=HOLD_JOB, cancel='echo "$1" >> cancelled', status=""):
    for name, script in zip(COMMANDS[system], (submit, cancel, status), strict=True):
        Path(name).write_text(f"#!/bin/bash\n{script}\n")
        Path(name).chmod(0o755)


def open_queue(system, queue="interface=lo", workers=1):
    return open_executor(ClusterConfig.from_options(cluster=system, workers=workers, queue=queue))


def open_manager(system, workers=1):
    settings = ClusterConfig.from_options(cluster=system, workers=workers, queue="interface=lo")
    return open_queue_cluster(settings)


def read_job_ids(name):
    return Path(name).read_text().split()


def parse_queue(queue):
    return ClusterConfig.from_options(cluster="slurm", workers=1, queue=queue).queue


@pytest.mark.parametrize(
    ("system", "cores", "directive"),
    [
        ("slurm", 2, "#SBATCH -p short"),
        pytest.param("pbs", 2, "#PBS -q short", marks=pytest.mark.long),
        ("pbs", 1, "#PBS -q short"),
    ],
)
@pytest.mark.long
def test_job_is_replaced_at_its_walltime(system, cores, directive):
    install_queue(system, RUN_JOB, KILL_JOB, status="tail -1 submitted")
    queue = f"queue=short, interface=lo, cores={cores}"
    with open_queue(system, queue, cores) as executor:
        ((_, (first_name, address)),) = executor.run_tasks([GET_WORKER])
        assert address.startswith("tls://127.0.0.1:")
        assert directive in Path("job.sh").read_text()
        os.killpg(int(read_job_ids("submitted")[0]), signal.SIGKILL)
        with dask.config.set({"distributed.deploy.lost-worker-timeout": "0.5s"}):
            ((_, (second_name, _)),) = executor.run_tasks([GET_WORKER])
        assert "-job0" in first_name and "-job1" in second_name
    assert len(read_job_ids("submitted")) == 2
    assert read_job_ids("cancelled") == read_job_ids("submitted")
    assert not list(Path().glob(".firedamp-keys*"))


@pytest.mark.parametrize(
    ("system", "status"),
    [
        ("slurm", ""),
        ("slurm", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1"),
        ("pbs", 'echo "qstat: Unknown Job Id $1.server" >&2; exit 153'),
    ],
)
def test_job_that_never_connects_is_submitted_three_times(system, status, fast_polling):
    install_queue(system, status=status)
    with open_manager(system) as (_, manager):
        manager.replace_ended_jobs()
        manager.replace_ended_jobs()
        with pytest.raises(CalculationError, match=r"3 jobs in a row.*job 102.*logs"):
            manager.replace_ended_jobs()
    assert read_job_ids("submitted") == ["100", "101", "102"]


@pytest.mark.parametrize(
    ("system", "status", "expected_queued"),
    [
        ("slurm", "echo 100", True),
        ("pbs", "printf 'Job id Name S\\n------ ---- -\\n100.server dask Q\\n'", True),
        ("slurm", "echo 'Unable to contact slurm controller' >&2; exit 1", False),
    ],
)
def test_pending_job_keeps_its_position(system, status, expected_queued, fast_polling):
    install_queue(system, status=status)
    with open_manager(system) as (_, manager):
        for _ in range(4):
            manager.replace_ended_jobs()
        assert manager.has_queued_jobs() == expected_queued
        assert (read_job_ids("submitted"), read_job_ids("cancelled")) == (["100"], [])


def test_refused_replacement_is_fatal_only_when_no_job_remains(fast_polling):
    install_queue("slurm")
    with open_manager("slurm", workers=2) as (_, manager):
        install_queue("slurm", REFUSE_JOB, status="echo 101")
        manager.replace_ended_jobs()
        install_queue("slurm", status="echo 101")
        manager.replace_ended_jobs()
        assert read_job_ids("submitted") == ["100", "101", "102"]
        install_queue("slurm", REFUSE_JOB)
        with pytest.raises(CalculationError, match="Invalid account"):
            manager.replace_ended_jobs()


def test_refusal_cancels_the_jobs_that_were_accepted():
    install_queue("pbs", f"if [ -s submitted ]; then {REFUSE_JOB}; fi; {HOLD_JOB}")
    with pytest.raises(InputError, match="Invalid account"), open_queue("pbs", workers=3):
        pass
    assert read_job_ids("cancelled") == ["100"]


def test_refused_job_ends_the_command_with_the_queues_message():
    install_queue("slurm", REFUSE_JOB)
    ase.io.write("in.xyz", molecule("H2"))
    options = "--backend", "xtb", "--cluster", "slurm", "--queue", "interface=lo"
    start = time.monotonic()
    result = run_firedamp("label", "in.xyz", "--out", "out.xyz", *options)
    assert time.monotonic() - start < 60
    assert result.returncode == 2
    assert result.stderr == (
        "Error: The queue refused the job (sbatch, exit status 1): "
        "error: Invalid account. Ask the help desk\n"
    )


def test_missing_submit_command_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="no sbatch"), open_queue("slurm"):
        pass


def test_list_options_become_whole_lines_of_the_job_script():
    install_queue("slurm")
    queue = (
        "interface=lo,job_extra_directives=--exclusive,job-extra-directives=--qos=long,job_cpu=3,"
        "job_script_prologue=[module load gcc, 'export A=1,B=2'],worker_extra_args=--lifetime 1h,"
        "job_directives_skip=--mem"
    )
    with open_queue("slurm", queue):
        lines = Path("job.sh").read_text().splitlines()
    expected = {"#SBATCH --exclusive", "#SBATCH --qos=long", "#SBATCH --cpus-per-task=3"}
    assert expected | {"module load gcc", "export A=1,B=2"} <= set(lines)
    assert " --lifetime 1h " in lines[-1]
    assert not any(line.startswith("#SBATCH --mem") for line in lines)


@pytest.mark.parametrize(
    ("queue", "expected"),
    [
        (" walltime = 04:00:00 , cores = 8, ", {"walltime": "04:00:00", "cores": 8}),
        ("queue=short,long,account=007", {"queue": "short,long", "account": "007"}),
        ("resource_spec='select=1,place=excl'", {"resource_spec": "select=1,place=excl"}),
        ("nanny=false", {"nanny": False}),
        ("job_extra_directives=-N 1, --x=a,b", {"job_extra_directives": ["-N 1", "--x=a,b"]}),
        ('worker_extra_args=["--lifetime", 55]', {"worker_extra_args": ["--lifetime", "55"]}),
        ("job_script_prologue=[ -f x ] && . x", {"job_script_prologue": ["[ -f x ] && . x"]}),
        ("scheduler_options={port: 8786, a: b}", {"scheduler_options": {"port": 8786, "a": "b"}}),
        ({"job-script-prologue": "cd run"}, {"job_script_prologue": ["cd run"]}),
        ({"job_extra_directives": ("-a", "-b")}, {"job_extra_directives": ["-a", "-b"]}),
    ],
)
def test_queue_options_are_parsed(queue, expected):
    assert parse_queue(queue) == expected


@pytest.mark.parametrize(
    ("queue", "cause"),
    [
        ("short", "should be like"),
        ("job_extra_directives=[--exclusive", "in brackets"),
        ("cores=many", "cores should be a valid integer"),
        ("cores=0", "cores should be greater than 0"),
        ("cores=2,cores=4", "cores is given twice"),
        ("cores=2,processes=4", "exceeds cores"),
        ("protocol=tcp://", "always uses TLS"),
        ("n_workers=2", "workers sets"),
        ("interface=lo,partition=short", "partition"),
        ("interface=lo,memory=plenty", "plenty"),
        ("interface=lo,scheduler_options={prot: 1}", "prot"),
        ("shared_temp_directory=missing", "missing is not a directory"),
    ],
)
def test_invalid_queue_options_are_rejected_before_submission(queue, cause):
    install_queue("slurm")
    with pytest.raises(InputError, match=cause), open_queue("slurm", queue):
        pass
    assert not read_job_ids("submitted")


@pytest.mark.parametrize("system", COMMANDS)
def test_jobqueue_yaml_sets_scheduler_options_and_key_directory(system, tmp_path, monkeypatch):
    install_queue(system)
    monkeypatch.setenv("SCRATCH", str(tmp_path))
    (tmp_path / "jobqueue.yaml").write_text(
        f"jobqueue:\n  {system}:\n    shared-temp-directory: $SCRATCH\n    scheduler-options:\n"
        "      host: 127.0.0.1\n      protocol: tcp://\n      contact-address: tls://localhost:1\n"
    )
    section = dask.config.collect([str(tmp_path / "jobqueue.yaml")], env={})["jobqueue"][system]
    config = {f"jobqueue.{system}.{key}": value for key, value in section.items()}
    settings = ClusterConfig.from_options(cluster=system, workers=1, queue=None)
    with dask.config.set(config), open_queue_cluster(settings) as (cluster, _):
        assert cluster.scheduler.listen_address.startswith("tls://127.0.0.1:")
        (key,) = tmp_path.glob(".firedamp-keys-*/key.pem")
        assert key.parent.stat().st_mode & 0o777 == 0o700
        assert {"tls://localhost:1", str(key)} <= set(Path("job.sh").read_text().split())
    assert not key.parent.exists()
