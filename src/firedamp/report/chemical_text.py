"""Species names and equations with subscripts and arrows, as HTML and as plain text."""

import re
from collections.abc import Callable

from markupsafe import Markup, escape

from firedamp.chemistry.species import HASH_SUFFIX

_ATOM_COUNT = re.compile(rf"{HASH_SUFFIX.pattern}|(?<=[A-Za-z)\]])(\d+)")
SUBSCRIPTS = str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋")
SUPERSCRIPTS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


def format_chemical_html(text: str) -> Markup:
    """Return a species name or an equation as HTML. Locants and hashes get no subscripts."""
    escaped = str(escape(_replace_arrows(text)))
    return Markup(_replace_atom_counts(escaped, "<sub>{}</sub>".format))


def format_chemical_text(text: str) -> str:
    """Return a species name or an equation with Unicode subscripts, for a figure."""
    return _replace_atom_counts(_replace_arrows(text), lambda count: count.translate(SUBSCRIPTS))


def format_units(units: str) -> str:
    """Return the units of a rate constant, such as "cm3/mol/s", with Unicode superscripts."""
    return re.sub(r"(?<=[a-z])\d+", lambda power: power[0].translate(SUPERSCRIPTS), units)


def _replace_arrows(text: str) -> str:
    return text.replace("<=>", "⇌").replace("=>", "→")


def _replace_atom_counts(text: str, format_count: Callable[[str], str]) -> str:
    return _ATOM_COUNT.sub(lambda match: format_count(match[1]) if match[1] else match[0], text)
