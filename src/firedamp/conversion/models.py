"""Converting models between firedamp's format and DeePMD-kit's, and merging committees."""

import re

import numpy as np

from firedamp.conversion.request import ConversionRequest, ConversionResult
from firedamp.dataset.labels import UNKNOWN_LEVEL
from firedamp.potential.deepmd.exporter import export_tree, resolve_sel
from firedamp.potential.deepmd.files import write_tree
from firedamp.potential.model import Model, load_model
from firedamp.utils.errors import InputError
from firedamp.utils.formatting import format_count


def convert_to_firedamp(request: ConversionRequest) -> ConversionResult:
    """Write the members of all source models, or the requested one, as a firedamp model."""
    request.check_options("member", "level", purpose="writing a model for firedamp")
    model = _load_committee(request)
    model.save(request.out)
    elements, members = ", ".join(model.card.elements), format_count(len(model.members), "member")
    return ConversionResult(f"A model of {elements} with {members}", [])


def convert_to_deepmd(request: ConversionRequest) -> ConversionResult:
    """Write the first or the requested member as a DeePMD-kit model."""
    request.check_options("member", "level", "sel", purpose="writing a model for DeePMD-kit")
    model = _load_committee(request)
    sel = resolve_sel(model.card, _parse_sel(request.sel))
    write_tree(request.out, export_tree(model.card, model.members[0], sel))
    notes = []
    if len(model.members) > 1:
        notes.append(
            f"This is the first of {len(model.members)} members, the one that drives firedamp's "
            "runs. `member` selects another."
        )
    type_map = " ".join(model.card.elements)
    return ConversionResult(f"A model with type_map {type_map} and sel {sel}", notes)


def _load_committee(request: ConversionRequest) -> Model:
    """Return the members of all sources as one model, or only `request.member`."""
    models = [load_model(path) for path in request.sources]
    card = models[0].card
    for path, model in zip(request.sources, models, strict=True):
        if (model.card.elements, model.card.architecture) != (card.elements, card.architecture):
            raise InputError(
                f"{path} differs from {request.sources[0]} in its elements or its sizes. "
                "Only models of one architecture can form a committee."
            )
    levels = {model.card.level for model in models} - {UNKNOWN_LEVEL}
    if len({level.lower() for level in levels}) > 1:
        raise InputError(
            f"The models are of {' and '.join(sorted(levels))}. Join those of one level of theory."
        )
    card = card.model_copy(update={"level": min(levels, default=request.level or UNKNOWN_LEVEL)})
    members = tuple(member for model in models for member in model.members)
    if request.member is None:
        return Model(card, members)
    if not 1 <= request.member <= len(members):
        raise InputError(f"`member` must be from 1 to {len(members)}, not {request.member}.")
    return Model(card, (members[request.member - 1],))


def _parse_sel(sel: object) -> list[int] | None:
    if sel is None:
        return None
    tokens = re.findall(r"[^\s,;\[\]]+", " ".join(map(str, np.ravel(np.array(sel)))))
    if not tokens or not all(token.isdecimal() for token in tokens):
        raise InputError(f"`sel` takes integers, as in 40,80,40, not {sel!r}.")
    return list(map(int, tokens))
