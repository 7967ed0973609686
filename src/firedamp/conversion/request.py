"""The parameters and the result of one conversion."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from firedamp.io.element_inference import parse_type_map
from firedamp.utils.atomic_io import replace_atomically
from firedamp.utils.errors import InputError

if TYPE_CHECKING:
    from firedamp.analysis.events import SpeciesTracker

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class ConversionResult(NamedTuple):
    """What was written, such as "2,062 frames in 3 systems", and any warnings."""

    description: str
    notes: list[str]


@dataclass(frozen=True)
class ConversionRequest:
    """The parameters of `firedamp.convert`. A default means that the option was not provided."""

    sources: list[Path]
    out: Path
    format: str | None = None
    sel: Any = None
    member: int | None = None
    elements: str | None = None
    level: str | None = None
    cell: str | float | None = None
    every: int = 1
    wrap: bool = False
    # Returns the events of the run that `sources` belong to, and whether it used hyperdynamics;
    # or None for other sources.
    load_species: Callable[[], "tuple[SpeciesTracker, bool] | None"] = lambda: None

    @property
    def is_compressed(self) -> bool:
        """Whether `out` has the suffix of a compression format."""
        return self.out.suffix.lower() in _OPENERS

    @property
    def suffix(self) -> str:
        """The suffix of `out` that names its format, in lower case: ".xyz" for a.XYZ.gz."""
        return (Path(self.out.stem) if self.is_compressed else self.out).suffix.lower()

    @property
    def type_numbers(self) -> list[int]:
        """The atomic number of each atom type, if `elements` lists them."""
        return [] if self.elements is None else parse_type_map(self.elements).in_order

    def check_options(self, *allowed: str, purpose: str) -> None:
        """Reject a provided option that is not `allowed` for `purpose`, as in "writing data"."""
        for field in fields(self)[2:-1]:
            if field.name not in allowed and getattr(self, field.name) != field.default:
                raise InputError(f"`{field.name}` has no use in {purpose}. Omit it.")

    @contextmanager
    def open_text_output(self) -> Iterator[TextIO]:
        """Open `out` for an atomic write, compressed if its suffix says so."""
        opener = _OPENERS.get(self.out.suffix.lower(), open)
        with replace_atomically(self.out) as path, opener(path, "wt", encoding="utf-8") as file:
            yield file
