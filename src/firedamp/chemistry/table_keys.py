"""The canonical keys of the bundled species tables, cached since they depend on RDKit's version."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rdkit import rdBase

from firedamp.chemistry import graphs
from firedamp.utils.atomic_io import write_text
from firedamp.utils.caches import get_cache_directory


def load_table_keys(smiles: Sequence[str]) -> list[str]:
    """Return the canonical key of each of `smiles`, from the user's cache if it has them."""
    source = Path(graphs.__file__).read_text(encoding="utf-8")
    digest = graphs.compute_short_hash(repr([rdBase.rdkitVersion, source, *smiles]))
    with suppress(OSError, ValueError):  # absent or truncated
        return json.loads(_get_cache_path(digest).read_bytes())
    keys = [graphs.compute_canonical_key(graphs.MolecularGraph.from_smiles(s)) for s in smiles]
    with suppress(OSError):  # a full disk
        write_text(_get_cache_path(digest), json.dumps(keys))
    return keys


def _get_cache_path(digest: str) -> Path:
    return get_cache_directory("species-keys") / f"{digest}.json"
