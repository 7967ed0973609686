"""The structure files that a mixture names, and the copies of them that a run keeps."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import ase.io
from ase import Atoms
from rdkit import Chem, rdBase

from firedamp.chemistry.embedding import embed_molecule
from firedamp.chemistry.molecule_files import extract_molecule, replace_file_names
from firedamp.io.structures import read_last_structure
from firedamp.utils.atomic_io import replace_atomically
from firedamp.utils.charges import check_neutral
from firedamp.utils.errors import InputError

_MOLFILE_SUFFIXES = ".mol", ".sdf"


def read_mixture_files(mixture: str | None, directory: Path) -> tuple[str | None, dict[str, Atoms]]:
    """Read the files that `mixture` names, relative to `directory`.

    Returns:
        The text with each file renamed after its content, and the molecules by those names.
    """
    molecules = {}

    def read_file(name: str) -> str:
        molecule = _read_molecule(directory / Path(name).expanduser())
        digest = hashlib.sha256(molecule.numbers.tobytes() + molecule.positions.tobytes())
        molecules[stored_name := f"molecule-{digest.hexdigest()[:12]}.traj"] = molecule
        return stored_name

    return mixture and replace_file_names(mixture, read_file), molecules


def write_mixture_files(molecules: Mapping[str, Atoms], directory: Path) -> None:
    """Write the `molecules` of `read_mixture_files` into `directory`."""
    for name, molecule in molecules.items():
        with replace_atomically(directory / name) as temporary_path:
            ase.io.write(temporary_path, molecule, format="traj")


def resolve_mixture_files(mixture: str, directory: Path) -> str:
    """Return `mixture` with its file names, which are relative to `directory`, as quoted paths."""
    return replace_file_names(mixture, lambda name: f'"{directory / Path(name).expanduser()}"')


def _read_molecule(path: Path) -> Atoms:
    if not path.is_file():
        raise InputError(f"The mixture names the file {path}, which does not exist.")
    is_molfile = path.suffix.lower() in _MOLFILE_SUFFIXES
    structure = _read_molfile(path) if is_molfile else read_last_structure(path)
    check_neutral(structure, path.name)
    return extract_molecule(structure, path.name)


def _read_molfile(path: Path) -> Atoms:
    """Such a file is often a 2D drawing with implicit hydrogen, which ASE would take literally."""
    with rdBase.BlockLogs():
        molecule = Chem.MolFromMolFile(str(path), removeHs=False)
    if molecule is None or len(Chem.GetMolFrags(molecule)) != 1:
        raise InputError(f"{path} does not begin with one valid molecule in the MDL format.")
    molecule = Chem.AddHs(molecule, addCoords=True)
    atoms = Atoms([atom.GetAtomicNum() for atom in molecule.GetAtoms()])
    conformer = molecule.GetConformer()
    atoms.positions = conformer.GetPositions() if conformer.Is3D() else embed_molecule(molecule)
    atoms.set_masses([atom.GetMass() for atom in molecule.GetAtoms()])
    atoms.info["charge"] = Chem.GetFormalCharge(molecule)
    return atoms
