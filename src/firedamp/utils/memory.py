"""Memory limits of this process, checked before large allocations.

Past a cgroup's limit or the physical memory, the kernel kills the process without a message, so
catching `MemoryError` is not enough.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from firedamp.utils.errors import InputError

_CGROUP_MEMBERSHIP, _CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_MIN_CHECKED_BYTES = 50_000_000  # smaller allocations are frequent, and skip the system calls
_HINT = "Use fewer atoms or smaller input, or run with more memory."


class MemoryLimit(NamedTuple):
    """One limit, and this process's usage as that limit counts it."""

    name: str
    total_bytes: int
    used_bytes: int

    @property
    def available_bytes(self) -> int:
        return max(self.total_bytes - self.used_bytes, 0)

    def __str__(self) -> str:
        return f"{self.name} is {_format_bytes(self.total_bytes)}"


def get_memory_limit(*, shared_only: bool = False) -> MemoryLimit:
    """Return the limit that leaves this process the least memory.

    Other processes' usage is not subtracted, so the result does not depend on the machine's load.

    Args:
        shared_only: Skip the `ulimit` values, which apply to each child process separately.
    """
    import psutil  # most commands never need it

    process = psutil.Process()
    usage = process.memory_info()
    limits = [MemoryLimit("the machine's memory", psutil.virtual_memory().total, usage.rss)]
    limits += [MemoryLimit("the cgroup's limit", size, usage.rss) for size in _read_cgroup_limits()]
    if psutil.LINUX and not shared_only:
        for name, resource, used_bytes in (
            ("the limit of `ulimit -v`", psutil.RLIMIT_AS, usage.vms),
            ("the limit of `ulimit -d`", psutil.RLIMIT_DATA, usage.data),
        ):
            if (size := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                limits.append(MemoryLimit(name, size, used_bytes))
    return min(limits, key=lambda limit: limit.available_bytes)


def check_memory(required_bytes: float, subject: str) -> None:
    """Raise `InputError` unless this process can allocate `required_bytes` more.

    Args:
        required_bytes: The estimated size of the allocations.
        subject: What needs them, as the start of a sentence: "A simulation of 1,000 atoms".
    """
    if required_bytes < _MIN_CHECKED_BYTES:
        return
    limit = get_memory_limit()
    if required_bytes > limit.available_bytes:
        raise InputError(
            f"{subject} needs about {_format_bytes(required_bytes)} of memory, and only "
            f"{_format_bytes(limit.available_bytes)} is available ({limit}). {_HINT}"
        )


def describe_memory_error(error: MemoryError) -> str:
    """Return a message with the failed allocation, if `error` names it, and the limit."""
    message = "Out of memory" + (f" ({error})" if str(error) else "")
    with suppress(MemoryError, ImportError, OSError):  # too little may be left to load psutil
        message += f": {get_memory_limit()}"
    return f"{message}. {_HINT}"


def _read_cgroup_limits() -> Iterator[int]:
    """Yield the limits in bytes of this process's cgroup and its ancestors, in v1 and v2.

    A batch queue sets its limit on an ancestor, and a container mounts its cgroup as the root.
    """
    if not _CGROUP_MEMBERSHIP.exists():
        return
    for line in _CGROUP_MEMBERSHIP.read_text().splitlines():
        _, controllers, group_path = line.split(":", 2)
        if not controllers:
            mount, file_name = _CGROUP_ROOT, "memory.max"
        elif "memory" in controllers.split(","):
            mount, file_name = _CGROUP_ROOT / controllers, "memory.limit_in_bytes"
        else:
            continue
        group = Path(group_path.lstrip("/"))
        for directory in group, *group.parents:
            with suppress(OSError, ValueError):  # not mounted here, or "max"
                yield int((mount / directory / file_name).read_text())


def _format_bytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
