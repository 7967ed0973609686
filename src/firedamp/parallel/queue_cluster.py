"""A Dask scheduler in this process, with its workers in SLURM or PBS jobs."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dask
from dask_jobqueue import PBSCluster, SLURMCluster

from firedamp.parallel.batch_jobs import JobManager, WorkerTracker
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.dask_clusters import NO_DASHBOARD
from firedamp.parallel.queue_options import LIST_OPTIONS, convert_option
from firedamp.parallel.tls import TlsSecurity
from firedamp.utils.errors import CalculationError, InputError

_CLUSTER_CLASSES = {"slurm": SLURMCluster, "pbs": PBSCluster}
_NO_WORKER_DASHBOARD = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@contextmanager
def open_queue_cluster(config: ClusterConfig) -> Iterator[tuple[Any, JobManager]]:
    """Start a scheduler and submit the jobs for `config.workers`; cancel them on exit.

    Yields:
        The `dask_jobqueue` cluster, and the manager of its jobs.

    Raises:
        InputError: An option is invalid, or the queue refuses a job.
    """
    cluster_class = _CLUSTER_CLASSES[config.cluster]
    if not shutil.which(submit_command := cluster_class.job_cls.submit_command):
        raise InputError(f"There is no {submit_command} here to submit jobs with.")
    tracker = WorkerTracker()
    with ExitStack() as stack:
        try:
            options = _merge_options(config)
            key_paths = stack.enter_context(_write_keys(options["shared_temp_directory"]))
            security = TlsSecurity(require_encryption=True, **key_paths)
            options["scheduler_options"] |= {
                "protocol": "tls://",
                "security": security,
                "plugins": [tracker],
            }
            cluster = stack.enter_context(
                cluster_class(security=security, silence_logs="critical", **options)
            )
        except (ValueError, TypeError, KeyError, RuntimeError) as error:
            reason = str(error).split(". ")[0].rstrip(".")
            raise InputError(
                f"An option of the queue or of jobqueue.yaml is invalid: {reason}."
            ) from None
        # dask-jobqueue joins the worker's command line without quoting it.
        quoted_paths = {name: shlex.quote(path) for name, path in key_paths.items()}
        job_options = cluster.new_spec["options"] | {"security": TlsSecurity(**quoted_paths)}
        address = cluster.scheduler.contact_address or cluster.scheduler.address

        def create_job(name_suffix: str) -> Any:
            return cluster.job_cls(address, name=cluster.name + name_suffix, **job_options)

        job_count = -(-(config.workers or 1) // options["processes"])
        manager = JobManager(config.cluster, create_job, job_count, tracker)
        stack.callback(manager.cancel_jobs)
        try:
            manager.submit_jobs()
        except CalculationError as error:
            raise InputError(str(error)) from None
        yield cluster, manager


def _merge_options(config: ClusterConfig) -> dict[str, Any]:
    """Return the cluster's keywords: `config.queue`, else jobqueue.yaml, else our defaults."""
    options = dict(config.queue)
    section = options.get("config_name", config.cluster)

    def get_configured(name: str) -> Any:
        value = dask.config.get(f"jobqueue.{section}.{name}", None)
        return None if value is None else convert_option(name, value)

    for name in "cores", "memory", "python", "shared_temp_directory", *LIST_OPTIONS:
        if value := get_configured(name):
            options.setdefault(name, value)
    cores = options.setdefault("cores", 1)
    processes = options.setdefault("processes", cores)  # each task has one thread
    if processes > cores:
        raise ValueError(f"processes = {processes} exceeds cores = {cores}")
    options.setdefault("memory", f"{4 * processes}GB")
    options.setdefault("python", shlex.quote(sys.executable))
    options.setdefault("shared_temp_directory", ".")
    options["worker_extra_args"] = [*options.get("worker_extra_args", ()), *_NO_WORKER_DASHBOARD]
    requested = (get_configured("scheduler_options") or {}) | options.get("scheduler_options", {})
    scheduler_options = {key.replace("-", "_"): value for key, value in requested.items()}
    defaults = {} if scheduler_options.get("dashboard_address") else NO_DASHBOARD
    return options | {"scheduler_options": defaults | scheduler_options}


@contextmanager
def _write_keys(shared_directory: Path | str) -> Iterator[dict[str, str]]:
    """Keep new TLS keys in a private subdirectory, and yield their paths as `Tls` keywords."""
    parent = Path(os.path.expandvars(shared_directory)).expanduser().absolute()
    if not parent.is_dir():
        raise ValueError(f"shared_temp_directory {parent} is not a directory")
    keys = TlsSecurity.temporary()
    with TemporaryDirectory(prefix=".firedamp-keys-", dir=parent) as directory:
        key, certificate = Path(directory, "key.pem"), Path(directory, "certificate.pem")
        key.write_text(keys.tls_worker_key)
        certificate.write_text(keys.tls_worker_cert)
        paths = {"tls_ca_file": str(certificate)}
        for role in "client", "scheduler", "worker":
            paths |= {f"tls_{role}_key": str(key), f"tls_{role}_cert": str(certificate)}
        yield paths
