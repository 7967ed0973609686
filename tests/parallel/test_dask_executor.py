"""Dask workers on loopback: started locally, or behind the user's own scheduler."""

import os
import socket
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest
from distributed import LocalCluster

from firedamp import CalculationError
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.executor import open_executor
from firedamp.parallel.tls import TlsSecurity

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


def open_cluster(cluster="local", workers=2, queue=None):
    return open_executor(ClusterConfig.from_options(cluster=cluster, workers=workers, queue=queue))


def computes_powers(executor):
    results = dict(executor.run_tasks([partial(pow, 2, n) for n in range(20)]))
    return [results[index] for index in range(20)] == [2**n for n in range(20)]


@pytest.fixture(scope="module")
def local_executor():
    with open_cluster() as executor:
        yield executor


# Tasks are source text, since a worker need not be able to import this file.
GET_ADDRESSES = "(w := __import__('distributed').get_worker()).address, w.scheduler.address"
KILL_WORKER = "__import__('os').kill(__import__('os').getpid(), 9)"


def test_local_cluster_listens_on_loopback_only_and_uses_tls(local_executor):
    assert computes_powers(local_executor)
    ((_, addresses),) = local_executor.run_tasks([partial(eval, GET_ADDRESSES, {})])
    assert all(address.startswith("tls://127.0.0.1:") for address in addresses)
    processes = [psutil.Process(), *psutil.Process().children()]
    listening = [c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"]
    assert len(listening) >= 3 and set(listening) == {"127.0.0.1"}


def test_broken_connection_does_not_affect_the_others():
    security = TlsSecurity.temporary()

    def connect_pair():
        server, client = socket.socketpair()
        with ThreadPoolExecutor() as threads:
            client = threads.submit(
                security.get_connection_args("worker")["ssl_context"].wrap_socket, client
            )
            server = security.get_listen_args("scheduler")["ssl_context"].wrap_socket(server, True)
        return server, client.result()

    (broken_server, broken_client), (intact_server, intact_client) = connect_pair(), connect_pair()
    with broken_server, intact_server, intact_client:
        broken_client.close()
        with pytest.raises(OSError):
            broken_server.send(b"task")
        intact_server.setblocking(False)
        with pytest.raises(ssl.SSLWantReadError):
            intact_server.recv_into(bytearray(1))


def test_scheduler_never_unpickles_a_task(local_executor, tmp_path):
    class UnpicklingProbe:
        def __reduce__(self):
            return eval, (
                "(directory / str(getpid())).touch()",
                {"directory": tmp_path, "getpid": os.getpid},
            )

    assert list(local_executor.run_tasks([partial(bool, UnpicklingProbe())])) == [(0, False)]
    (marker,) = tmp_path.iterdir()
    assert int(marker.name) != os.getpid()


def test_task_is_retried_after_its_worker_is_killed(local_executor, tmp_path):
    source = f"'again' if marker.exists() else (marker.touch(), {KILL_WORKER})"
    task = partial(eval, source, {"marker": tmp_path / "tried"})
    assert list(local_executor.run_tasks([task])) == [(0, "again")]


def test_task_that_always_kills_its_worker_fails_alone(local_executor):
    tasks = [partial(pow, 2, n) for n in range(6)]
    results = dict(local_executor.run_tasks([partial(eval, KILL_WORKER, {}), *tasks]))
    assert isinstance(results.pop(0), CalculationError)
    assert results == {n + 1: 2**n for n in range(6)}


def test_workers_exit_with_a_script_that_has_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "import functools, os, time\n"
        "from firedamp.parallel.executor import ClusterConfig, open_executor\n"
        "with open_executor(ClusterConfig(cluster='local', workers=2, queue={})) as executor:\n"
        "    print(list(executor.run_tasks([os.getpid])), flush=True)\n"
        "    list(executor.run_tasks([functools.partial(time.sleep, 600)] * 2))\n"
    )
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE
    ) as script:
        assert script.stdout.readline().startswith(b"[(0, ")
        workers = psutil.Process(script.pid).children()
        script.kill()
    assert len(workers) == 2
    deadline = time.monotonic() + 60
    while any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_existing_scheduler_is_used_and_left_running(monkeypatch):
    monkeypatch.setattr("firedamp.parallel.dask_executor._NO_WORKER_TIMEOUT", 1.0)
    with LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as cluster:
        for _ in range(2):
            with open_cluster(cluster.scheduler_address) as executor:
                assert computes_powers(executor)
        cluster.scale(0)
        while cluster.scheduler.workers:
            time.sleep(0.1)
        with open_cluster(cluster.scheduler_address) as executor, pytest.raises(CalculationError):
            computes_powers(executor)
