"""A Dask worker that reads its options from standard input, and exits when that closes."""

import asyncio
import gc
import json
import logging
import os
import sys
from typing import Any

from firedamp.parallel.child_process import exit_with_parent

_GC_THRESHOLD = 100_000  # allocations; at Python's default, collection slows the imports


async def _run_worker(scheduler: str, keys: dict[str, str], config: dict[str, Any]) -> None:
    import dask
    from distributed import Security, Worker

    dask.config.set(config)
    async with Worker(
        scheduler,
        nthreads=1,
        memory_limit=0,
        host="127.0.0.1",
        security=Security(require_encryption=True, **{f"tls_{k}": v for k, v in keys.items()}),
        dashboard=False,
        dashboard_address="127.0.0.1:0",
    ) as worker:
        await worker.finished()


if __name__ == "__main__":
    gc.set_threshold(_GC_THRESHOLD)
    logging.disable()
    worker_options = json.loads(sys.stdin.readline())
    exit_with_parent()
    asyncio.run(_run_worker(**worker_options))
    os._exit(1)
