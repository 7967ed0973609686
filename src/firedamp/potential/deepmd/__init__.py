"""Import and export of DeePMD-kit's `se_e2_a` models."""

from pathlib import Path

PORTABLE_SUFFIXES = ".dp", ".yaml", ".yml"
BACKEND_SUFFIXES = ".pb", ".pth", ".savedmodel"  # only DeePMD-kit itself reads and writes these


def has_deepmd_suffix(path: Path) -> bool:
    """Return whether `path` has the suffix of a DeePMD-kit model file, in any case."""
    return path.suffix.lower() in PORTABLE_SUFFIXES + BACKEND_SUFFIXES
