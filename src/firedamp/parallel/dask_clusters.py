"""Starting a Dask cluster on this machine."""

import json
import logging
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from distributed import LocalCluster

from firedamp.parallel.child_process import start_child, stop_child
from firedamp.parallel.tls import TlsSecurity

NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_WORKER_KEYS = "ca_file", "worker_cert", "worker_key"


@contextmanager
def open_local_cluster(
    worker_count: int, dask_config: dict[str, Any]
) -> Iterator[tuple[LocalCluster, Callable[[], None]]]:
    """Start a scheduler in this process, and workers with the settings `dask_config`.

    It uses TLS, since every user of a shared machine can connect to loopback. The workers are not
    Dask's own processes, which would import the user's script again, and outlive a `kill -9`.

    Yields:
        The cluster, and a function that restarts the workers that have died.
    """
    security = TlsSecurity.temporary()
    with LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tls://",
        security=security,
        silence_logs=logging.CRITICAL,
        scheduler_kwargs=NO_DASHBOARD,
    ) as cluster:
        keys = {name: getattr(security, f"tls_{name}") for name in _WORKER_KEYS}
        worker_options = {
            "scheduler": cluster.scheduler_address,
            "keys": keys,
            "config": dask_config,
        }
        start_worker = partial(_start_worker, worker_options)
        processes = [start_worker() for _ in range(worker_count)]

        def replace_dead_workers() -> None:
            for index, process in enumerate(processes):
                if process.poll() is not None:
                    stop_child(process)
                    processes[index] = start_worker()

        try:
            yield cluster, replace_dead_workers
        finally:
            for process in processes:
                stop_child(process)


def _start_worker(worker_options: dict[str, Any]) -> subprocess.Popen:
    process = start_child("firedamp.parallel.local_worker", _ONE_THREAD)
    assert process.stdin is not None
    process.stdin.write(json.dumps(worker_options).encode() + b"\n")
    return process
