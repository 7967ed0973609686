"""Random corruption of text, for fuzzing."""

import numpy as np

TOKENS = b"", b"9" * 25, b"1e999", b"e300", b"nan"
REPLACEMENTS = *TOKENS, *(bytes([byte]) for byte in b'\n -0.,=:+"#[T\0\xff')


def generate_mutations(text, count):
    """Yield `count` copies of `text` as bytes, each with 1 to 3 seeded random replacements."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        data = bytearray(text.encode())
        for start in rng.integers(0, len(data), rng.integers(1, 4)):
            data[start : start + rng.choice([0, 1, 1, 4, 12, 60])] = REPLACEMENTS[
                rng.integers(len(REPLACEMENTS))
            ]
        yield bytes(data)
