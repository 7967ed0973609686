"""Parsing and validating the options that are passed on to dask-jobqueue."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import PositiveInt, TypeAdapter, ValidationError

# `extra`, `job_extra`, `env_extra` and `header_skip` are dask-jobqueue's deprecated spellings.
_ARGUMENT_LISTS = (
    "job_extra_directives",
    "job_directives_skip",
    "worker_extra_args",
    "job_extra",
    "header_skip",
    "extra",
)
LIST_OPTIONS = (*_ARGUMENT_LISTS, "job_script_prologue", "env_extra")
_TYPES: dict[str, Any] = {
    **dict.fromkeys(LIST_OPTIONS, list[str]),
    **dict.fromkeys(("cores", "processes", "job_cpu"), PositiveInt),
    "nanny": bool,
    "scheduler_options": dict[str, Any],
}
_RESERVED = {
    "security": "firedamp always uses TLS",
    "protocol": "firedamp always uses TLS",
    "n_workers": "workers sets the number of jobs",
}
# A value ends at the next ", key=" that is outside its quotes or brackets.
_ASSIGNMENT = re.compile(
    r"""\s*(?P<key>[A-Za-z][\w-]*)\s*=\s*
    (?: "(?P<double_quoted>[^"]*)" | '(?P<single_quoted>[^']*)'
      | (?P<collection>\[(?:"[^"]*"|'[^']*'|[^]"'])*\] | \{[^}]*\})
      | (?P<plain>(?!\s|\[[^]]*\Z).*?) )
    \s*(?:,(?=\s*[A-Za-z][\w-]*\s*=)|,?\s*\Z)""",
    re.VERBOSE | re.DOTALL,
)


def parse_queue_options(queue: Mapping[str, Any] | str) -> dict[str, Any]:
    """Return dask-jobqueue's keyword arguments, each with the type that it expects.

    Args:
        queue: A mapping, or text such as "cores=8,job_extra_directives=[--exclusive, --qos=long]".
            A list option also takes a single string, and may be repeated.

    Raises:
        ValueError: The syntax or a value is invalid. The message completes "queue cannot be …: ".
    """
    options: dict[str, Any] = {}
    for key, value in _split_assignments(queue) if isinstance(queue, str) else queue.items():
        name = key.replace("-", "_")
        if name in _RESERVED:
            raise ValueError(f"{name} cannot be set, since {_RESERVED[name]}")
        if value is None:  # dask-jobqueue's way to ask for the configured value
            continue
        if name in LIST_OPTIONS:
            options.setdefault(name, []).extend(convert_option(name, value))
        elif name in options:
            raise ValueError(f"{name} is given twice")
        else:
            options[name] = convert_option(name, value)
    return options


def convert_option(name: str, value: Any) -> Any:
    """Return `value` as the type of the option `name`, or raise `ValueError`."""
    if name in LIST_OPTIONS and isinstance(value, str):
        value = re.split(r",\s*(?=-)", value) if name in _ARGUMENT_LISTS else [value]
    try:
        return TypeAdapter(_TYPES.get(name, Any)).validate_python(value)
    except ValidationError as error:
        raise ValueError(error.errors()[0]["msg"].replace("Input", name)) from None


def _split_assignments(text: str) -> Iterator[tuple[str, Any]]:
    position = 0
    while position < len(text):
        if not (match := _ASSIGNMENT.match(text, position)):
            raise ValueError(
                "Input should be like queue=short,walltime=04:00:00,cores=8, with a list in "
                "brackets, as in job_extra_directives=[--exclusive, --qos=long]"
            )
        position, value = match.end(), match[match.lastgroup or 0]
        if match["collection"]:
            value = _parse_collection(match["key"], value)
        yield match["key"], value


def _parse_collection(key: str, text: str) -> Any:
    """Parse YAML's flow syntax. A list's items stay text; a mapping may hold a number."""
    import yaml  # every run imports this module, and few need YAML

    try:
        return yaml.load(text, yaml.BaseLoader if text.startswith("[") else yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        raise ValueError(f"each item of {key} should be in quotes") from None
