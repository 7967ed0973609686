"""Parsing and validating the settings that users write as TOML."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError, ValidationInfo

from firedamp.utils.errors import InputError, format_suggestion
from firedamp.utils.units import parse_time

_MAX_FILE_BYTES = 1 << 20
_MAX_DEPTH = 16  # of tables and arrays
# tomllib's time and memory are quadratic in the parts of a dotted key, so it never sees a long one.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_DOTTED_KEY = re.compile(rf"(?m)^[ \t\[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{_MAX_DEPTH}}}")
_BACKTICKED_PARAMETER = re.compile(r"`(?!trust\b)(\w+(?:=[^`]*)?)`")  # `trust` is never a key


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("directory", Path()) / path.expanduser()


def _wrap_in_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _normalize_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


TimeSetting = Annotated[float, BeforeValidator(lambda text: parse_time(text, "time"))]  # fs
PathSetting = Annotated[Path, AfterValidator(_resolve_path)]  # relative to the TOML file
OneOrMore = BeforeValidator(_wrap_in_list)
CaseInsensitive = BeforeValidator(_normalize_case)


def parse_toml(path: Path) -> dict[str, Any]:
    """Parse a settings file. Every reader goes through this, for its limits and messages."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if (size := path.stat().st_size) > _MAX_FILE_BYTES:
        raise InputError(
            f"{path} has {size:,} bytes; a settings file may have up to {_MAX_FILE_BYTES:,}."
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
        return _parse_with_depth_limit(text)
    except RecursionError:
        raise InputError(
            f"{path} is nested too deeply: the limit is {_MAX_DEPTH} levels of tables and arrays."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        match = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(match[1]) - 1 if match else -1]
        raise InputError(
            f"{path} is not valid TOML: {error}, in {line[:80]!r}. "
            'Text goes in straight quotes, as in "10ps"; '
            "paths take forward slashes, and numbers a decimal point."
        ) from None
    except ValueError:  # Python's limit on converting between integers and text
        raise InputError(f"{path} is not valid TOML: an integer has too many digits.") from None


def _parse_with_depth_limit(text: str) -> dict[str, Any]:
    """Raise `RecursionError` past `_MAX_DEPTH`, as tomllib does only at Python's own limit."""
    if _LONG_DOTTED_KEY.search(text):
        raise RecursionError
    document = tomllib.loads(text)
    level: list[Any] = [document]
    for _ in range(_MAX_DEPTH + 1):
        containers = (value for value in level if isinstance(value, dict | list))
        level = [item for c in containers for item in (c.values() if isinstance(c, dict) else c)]
    if level:
        raise RecursionError
    repr(document)  # raises ValueError for a hexadecimal integer that no message could show
    return document


def read_toml[Schema: BaseModel](path: Path, schema: type[Schema]) -> Schema:
    """Parse `path` and validate it as a `schema`. Its `PathSetting`s are relative to its directory.

    Raises:
        InputError: The message names the file and the first invalid key.
    """
    values = parse_toml(path)
    try:
        return schema.model_validate(values, context={"directory": path.parent})
    except ValidationError as error:
        # A misspelt key also makes the right one missing, so unknown keys come first.
        details = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise InputError(f"In {path}, {_describe_invalid_key(details, schema)}") from None


@contextmanager
def attribute_errors_to(path: Path) -> Iterator[None]:
    """Prefix an `InputError` with `path`, and spell the parameters in it as TOML keys."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {path}: {_spell_as_keys(str(error))}") from None


def _spell_as_keys(message: str) -> str:
    """Remove the backticks from parameters, which the command line would print as options."""
    return _BACKTICKED_PARAMETER.sub(r"\1", message)


def _describe_invalid_key(details: Any, schema: type[BaseModel]) -> str:
    key = ".".join(part for part in details["loc"] if isinstance(part, str))
    reason = _spell_as_keys(details["msg"]).removeprefix("Value error, ")
    reason = reason.replace("Input should", "it should")
    reason = reason[0].lower() + reason[1:].rstrip(".") + "."
    if details["type"] == "extra_forbidden" and details["loc"][-1] == "trust":
        return (
            f"there is no key {key}: a file cannot trust itself. Delete it, and give `trust=True`."
        )
    if details["type"] == "extra_forbidden":
        return f"there is no key {key}.{_suggest_key(key, list(_iterate_keys(schema)))}"
    if details["type"] == "missing":
        return f"{key} is missing."
    if isinstance(details["input"], dict):
        return f"[{key}]: {reason}" if key else reason
    return f"{key} cannot be {details['input']!r:.200}: {reason}"


def _suggest_key(key: str, valid_keys: list[str]) -> str:
    table, _, name = key.rpartition(".")
    parts = [valid_key.rpartition(".") for valid_key in valid_keys]
    siblings = [other_name for other_table, _, other_name in parts if other_table == table]
    same_name = [valid_key for valid_key in valid_keys if valid_key.rpartition(".")[2] == name]
    hint = f" Did you mean {' or '.join(same_name)}?" if same_name else ""
    return (
        format_suggestion(name, siblings) or hint or f" The keys there are {', '.join(siblings)}."
    )


def _iterate_keys(schema: type[BaseModel], prefix: str = "") -> Iterator[str]:
    """Yield the dotted name of every key, including those of nested tables."""
    for name, field in schema.model_fields.items():
        yield prefix + name
        for annotation in field.annotation, *get_args(field.annotation):
            if isinstance(annotation, type) and issubclass(annotation, BaseModel):
                yield from _iterate_keys(annotation, f"{prefix}{name}.")
