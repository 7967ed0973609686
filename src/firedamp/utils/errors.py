"""The exceptions that the command line prints as a message, without a traceback."""

import difflib
import errno
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

DISK_FULL_ERRNOS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG  # a full disk, a quota, a size limit
# What readers raise on a file that is truncated, corrupted or in another format.
READ_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


class FiredampError(Exception):
    """The base class of every error that firedamp raises deliberately."""


class InputError(FiredampError, ValueError):
    """The input is invalid. The message names the cause and how to correct it."""


class UnphysicalError(FiredampError):
    """The potential gave a physically impossible result."""


class CalculationError(FiredampError):
    """A calculation, an external program or the workers gave no result."""


class Stopped(KeyboardInterrupt):
    """A signal interrupted work that can be resumed. The message says how."""


@contextmanager
def translate_errors(
    message: str, hint: str, error_types: tuple[type[Exception], ...] = READ_ERRORS
) -> Iterator[None]:
    """Re-raise a reader's exception as `InputError("message (its reason). hint")`.

    Args:
        message: What failed, without a full stop.
        hint: A sentence that says how to correct it.
        error_types: The exceptions to translate. `InputError` and `PermissionError` never are.
    """
    try:
        yield
    except (InputError, PermissionError):
        raise
    except error_types as error:
        reason = _describe_error(error)
        if isinstance(error, MemoryError):  # a corrupted header can also declare a huge array
            raise InputError(
                f"Out of memory ({reason}). If the input is that large, run with more "
                f"memory. Otherwise: {message}. {hint}"
            ) from None
        raise InputError(f"{message} ({reason}). {hint}") from None


def _describe_error(error: Exception) -> str:
    from pydantic import ValidationError  # slow to import

    if isinstance(error, ValidationError):
        first_error = error.errors()[0]
        return "".join(f"{part}: " for part in first_error["loc"]) + first_error["msg"]
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__


def format_suggestion(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean X?" for the choice closest to `word`, or "" if none is close."""
    spellings = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word.lower(), spellings, n=1, cutoff=0.75)
    return f" Did you mean {spellings[matches[0]]}?" if matches else ""
