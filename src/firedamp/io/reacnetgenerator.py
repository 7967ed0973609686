"""The two outputs of ReacNetGenerator that users' scripts read. Species are SMILES strings."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from firedamp.utils.atomic_io import replace_atomically

SPECIES_FILE, REACTIONS_FILE = "reacnetgenerator.species", "reacnetgenerator.reactionabcd"


def write_species(directory: Path, frames: Iterable[tuple[int, Mapping[str, int]]]) -> None:
    """Write `SPECIES_FILE` in `directory`, from each frame's step and molecule counts."""
    with (
        replace_atomically(directory / SPECIES_FILE) as path,
        path.open("w", encoding="utf-8") as file,
    ):
        for step, counts in frames:
            entries = "".join(f" {smiles} {count}" for smiles, count in counts.items() if count)
            file.write(f"Timestep {step}:{entries}\n")


def write_reactions(
    directory: Path, reactions: Iterable[tuple[int, Sequence[str], Sequence[str]]]
) -> None:
    """Write `REACTIONS_FILE` in `directory`, from each reaction's count, reactants and products."""
    with (
        replace_atomically(directory / REACTIONS_FILE) as path,
        path.open("w", encoding="utf-8") as file,
    ):
        for count, *sides in reactions:
            file.write(f"{count} {'->'.join('+'.join(sorted(side)) for side in sides)}\n")
