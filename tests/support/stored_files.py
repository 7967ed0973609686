"""Modifies firedamp's stored files."""

import json

import numpy as np


def rewrite_archive(path, change):
    """Call `change(header, arrays)` on an archive, and save it in a readable form."""
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays.pop("header").tobytes())
    change(header, arrays)
    np.savez(path, header=np.frombuffer(json.dumps(header).encode(), "u1"), **arrays)
