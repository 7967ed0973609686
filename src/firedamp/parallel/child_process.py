"""Python child processes that never import the user's script, and exit when their parent does."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress


def start_child(
    module: str, environment: Mapping[str, str], file_descriptors: Sequence[int] = ()
) -> subprocess.Popen[bytes]:
    """Run `module`, which must call `exit_with_parent`, with a pipe as its standard input.

    Args:
        module: The name of the module to run as `__main__`.
        environment: Variables to set, on top of this process's.
        file_descriptors: Those that the child inherits. They are also its arguments.
    """
    # The child must find the same modules, since a calculator may be the user's own.
    search_path = os.pathsep.join(entry or "." for entry in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *map(str, file_descriptors)],
        stdin=subprocess.PIPE,
        env={**os.environ, **environment, "PYTHONPATH": search_path},
        pass_fds=file_descriptors,
        process_group=0,  # Ctrl-C is for us to handle; a session of its own would escape `nice`
        bufsize=0,
    )


def stop_child(process: subprocess.Popen[bytes]) -> None:
    """Kill a child of `start_child` with any program that it started, and wait for it."""
    if process.returncode is None:  # otherwise it is reaped, and its id may be another process's
        with suppress(ProcessLookupError, PermissionError):  # macOS raises these for a zombie
            os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def exit_with_parent() -> None:
    """In the child: kill its process group once standard input closes, as after `kill -9`."""

    def wait_and_kill() -> None:
        os.read(sys.stdin.fileno(), 1)  # unbuffered, so that it holds no lock at shutdown
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait_and_kill, daemon=True).start()
