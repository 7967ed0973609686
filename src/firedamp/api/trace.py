"""`firedamp trace`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import PathLike

if TYPE_CHECKING:
    from firedamp.analysis.lineage import MoleculeTrace


@document_parameters
def trace(
    folder: Annotated[PathLike, "The directory from `burn` or `analyze`."],
    species: Annotated[str, "A name, a formula or a SMILES string."],
    *,
    molecule: Annotated[
        int | None, "Which one, counting as they formed; by default the longest-lived."
    ] = None,
    detours: Annotated[bool, "Also list the steps that only led back to the same species."] = False,
) -> "MoleculeTrace":
    """List the reactions that formed a molecule, with the time of each.

    Returns:
        The molecule's lineage. `str` of it is what the command prints.

    Raises:
        InputError: `folder` holds no results, or has no such species or molecule.
    """
    from firedamp.analysis.bond_history import align_time_origins
    from firedamp.analysis.lineage import trace_molecule
    from firedamp.simulation.history_sources import load_directory_histories

    histories = load_directory_histories(Path(folder).expanduser()).histories
    return trace_molecule(align_time_origins(histories), species, molecule, detours=detours)
