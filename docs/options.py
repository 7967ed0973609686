"""Generate options.md from the commands' help texts: `python docs/options.py`."""

from inspect import Parameter
from pathlib import Path
from typing import Literal, get_args, get_origin

from firedamp.cli.command_factory import get_command_parameters, get_command_summary
from firedamp.cli.main import COMMANDS
from firedamp.cli.option_names import format_option

INTRODUCTION = """# Commands and options

This is what `--help` says. Each command is a Python function, and its options are the keywords.
Both have `_` for `-`. A campaign's file has [keys of its own](learning.md#settings).
"""


def format_row(parameter: Parameter) -> str:
    """Return the table row of one `Annotated` parameter."""
    value_type, description = get_args(parameter.annotation)
    is_option, default = parameter.kind is parameter.KEYWORD_ONLY, parameter.default
    name = format_option(parameter.name) if is_option else parameter.name.upper()
    default_text = "Required" if default is parameter.empty else f"`{default}`" if default else ""
    for alternative in value_type, *get_args(value_type):
        if get_origin(alternative) is Literal:
            description += f" One of `{'`, `'.join(get_args(alternative))}`."
    return f"| `{name}` | {default_text} | {description} |"


def render_page() -> str:
    """Return the contents of options.md."""
    lines = [INTRODUCTION]
    for function, _ in COMMANDS:
        command_name = function.__name__.replace("_", "-")
        lines += [f"## {command_name}\n\n{get_command_summary(function)}\n"]
        lines += ["| Option | Default | Meaning |\n|---|---|---|"]
        lines += [*map(format_row, get_command_parameters(function)), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(render_page(), encoding="utf-8")
