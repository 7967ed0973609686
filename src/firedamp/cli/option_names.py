"""The translation of Python parameter names in messages into command-line options.

Code below `cli` names a parameter in backticks, with or without a value. This module turns
`out` into --out, `device="cpu"` into --device cpu, and `trust=True` into --trust.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePath

_QUOTED_TEXT = r"""(?<!\w)(?:'[^'\n]*'|"[^"\n]*")(?!\w)"""
_PARAMETER = r"(?<![^\s(])`(?P<name>\w+)(?:=(?P<value>[^`\n]+))?`(?![^\s).,;:?]|\.\w)"


def format_option(name: str) -> str:
    """Return the option for the keyword `name`: --save-every for save_every."""
    return "--" + name.replace("_", "-")


class OptionTranslator:
    """Rewrites the parameter names in a message, and leaves the user's own text unchanged.

    The user's text is whatever the message quotes, any word that merely contains backticks, and
    any occurrence of `user_texts` or of their path components.

    Args:
        keywords: The names that are options. Any other word in backticks is left as it is.
        positionals: The names that are arguments, which are shown in upper case.
        user_texts: The values on the command line.
    """

    def __init__(
        self,
        keywords: Collection[str],
        positionals: Collection[str] = (),
        user_texts: Iterable[str] = (),
    ) -> None:
        self._spellings = {name: format_option(name) for name in keywords}
        self._spellings |= {name: name.upper() for name in positionals}
        parts = {part for text in user_texts for part in (text, *PurePath(text).parts)}
        literals = sorted((part for part in parts if "`" in part), key=len, reverse=True)
        self._pattern = "|".join([*map(re.escape, literals), _QUOTED_TEXT, _PARAMETER])

    def translate(self, message: str) -> str:
        """Return `message` with the command line's spelling of each parameter."""
        return re.sub(self._pattern, self._replace_match, message)

    def _replace_match(self, match: re.Match[str]) -> str:
        if match["name"] not in self._spellings:
            return match[0]
        spelling, value = self._spellings[match["name"]], match["value"]
        if value in (None, "True"):
            return spelling
        return (
            f"no {spelling}" if value in ("False", "None") else f"{spelling} {_format_value(value)}"
        )


def _format_value(literal: str) -> str:
    """Return the Python `literal` as one shell word."""
    if literal[0] in "[(":
        return literal[1:-1].replace(" ", "")
    text = literal.strip("\"'")
    return text if re.fullmatch(r"[\w.,:=/+-]+", text) else f'"{text}"'
