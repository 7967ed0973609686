"""The `firedamp` command."""

import gc
import sys
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Annotated

import typer

from firedamp.cli import kinetics_commands, simulation_commands, training_commands
from firedamp.cli.command_factory import Invocation, create_command, get_keyword_names
from firedamp.cli.garbage_collection import configure_garbage_collector
from firedamp.utils.errors import (
    DISK_FULL_ERRNOS,
    CalculationError,
    InputError,
    Stopped,
    UnphysicalError,
)
from firedamp.utils.memory import describe_memory_error

# Each public function, with the handler that calls it and prints its result.
COMMANDS = [*simulation_commands.COMMANDS, *kinetics_commands.COMMANDS, *training_commands.COMMANDS]

_EXIT_FAILED, _EXIT_BAD_INPUT, _EXIT_STOPPED = 1, 2, 130
_DISK_FULL_HINT = (
    " What was saved before is intact. Free some disk space, and then continue a run with "
    "`firedamp resume`, or repeat any other command."
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(is_requested: bool) -> None:  # Typer passes it by position
    if is_requested:
        from importlib.metadata import version

        print(f"firedamp {version('firedamp')}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    *,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Reactive molecular dynamics of combustion with a neural-network potential."""


def _run_handler(handler: Callable[[Invocation], None], invocation: Invocation) -> None:
    """Call `handler`, and turn an expected error into one message and an exit status."""
    try:
        return handler(invocation)
    except Stopped as stop:
        message, status = str(stop), _EXIT_STOPPED
    except (UnphysicalError, CalculationError) as error:
        message, status = f"Error: {error}", _EXIT_FAILED
    except InputError as error:
        message, status = f"Error: {error}", _EXIT_BAD_INPUT
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # releases the arrays before printing
        message, status = f"Error: {describe_memory_error(error)}", _EXIT_BAD_INPUT
    except OSError as error:  # a read-only directory, a full disk
        location = f": {error.filename}" if error.filename else ""
        hint = _DISK_FULL_HINT if error.errno in DISK_FULL_ERRNOS else ""
        message, status = f"Error: {error.strerror or error}{location}.{hint}", _EXIT_BAD_INPUT
    print(invocation.translate(message), file=sys.stderr)
    raise typer.Exit(status)


def _register_commands() -> None:
    keywords = {name for function, _ in COMMANDS for name in get_keyword_names(function)}
    for function, handler in COMMANDS:
        command = create_command(function, partial(_run_handler, handler), keywords)
        app.command(context_settings={"allow_extra_args": True})(command)


_register_commands()


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    configure_garbage_collector()
    stack = ExitStack()

    def prepare_process(invocation: Invocation) -> None:
        from firedamp.cli.runtime import start_runtime

        stack.enter_context(start_runtime(_EXIT_STOPPED, invocation.translate))

    try:
        with stack:
            app(prog_name="firedamp", obj=prepare_process)
    finally:
        gc.freeze()  # or Python would traverse every library's objects as it exits
