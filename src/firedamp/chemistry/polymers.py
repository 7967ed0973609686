"""Linear polymers from a repeat unit and a length, written as (UNIT)N."""

import re

from rdkit import Chem, rdBase

from firedamp.utils.errors import InputError, format_suggestion

MAX_MOLECULE_ATOMS = 10_000
POLYMER_HINT = "Write a polymer as its repeat unit and length: (ethylene)25 or (*CC(C)*)25."
REPEAT_UNITS = {
    "ethylene": "*CC*",
    "propylene": "*CC(C)*",
    "isobutylene": "*CC(C)(C)*",
    "styrene": "*CC(c1ccccc1)*",
    "butadiene": "*C/C=C\\C*",
    "isoprene": "*C/C=C(/C)C*",
    "oxymethylene": "*CO*",
    "ethylene oxide": "*CCO*",
    "vinyl alcohol": "*CC(O)*",
    "vinyl chloride": "*CC(Cl)*",
    "acrylonitrile": "*CC(C#N)*",
    "methyl methacrylate": "*CC(C)(C(=O)OC)*",
    "ethylene terephthalate": "*OCCOC(=O)c1ccc(cc1)C(=O)*",
    "tetrafluoroethylene": "*C(F)(F)C(F)(F)*",
}

_POLYMER = re.compile(r"\((?P<unit>.+)\)\s*(?P<length>\d{1,9})")


def parse_polymer(text: str) -> Chem.Mol | None:
    """Return the chain that `text` describes, or None if `text` does not have the form (UNIT)N.

    UNIT is a key of `REPEAT_UNITS`, or a SMILES string with two * for the links. N units are
    joined head to tail, and the chain ends in hydrogen atoms.
    """
    if not (match := _POLYMER.fullmatch(text)):
        return None
    unit, length = _parse_repeat_unit(match["unit"].strip()), int(match["length"])
    atom_count = length * (Chem.AddHs(unit).GetNumAtoms() - 2) + 2
    if not length or atom_count > MAX_MOLECULE_ATOMS:
        raise InputError(
            f"{text} has {length:,} units and {atom_count:,} atoms; expected at least one unit, "
            f"and at most {MAX_MOLECULE_ATOMS:,} atoms."
        )
    chain, (head, tail) = Chem.RWMol(), _get_link_indices(unit)
    for index in range(length):
        for link, label in (head, index), (tail, index + 1):
            is_inner = 0 < label < length
            unit.GetAtomWithIdx(link).SetAtomicNum(0 if is_inner else 1)
            unit.GetAtomWithIdx(link).SetAtomMapNum(label if is_inner else 0)
        chain.InsertMol(unit)
    polymer = Chem.molzip(chain)
    Chem.SanitizeMol(polymer)
    Chem.AssignStereochemistry(polymer, cleanIt=True, force=True)  # the ends may have lost theirs
    return Chem.RemoveHs(polymer)


def _get_link_indices(unit: Chem.Mol) -> list[int]:
    return [atom.GetIdx() for atom in unit.GetAtoms() if not atom.GetAtomicNum()]


def _parse_repeat_unit(text: str) -> Chem.Mol:
    with rdBase.BlockLogs():
        smiles = REPEAT_UNITS.get(text.lower(), text)
        unit = Chem.MolFromSmiles(smiles) if smiles.isascii() and " " not in smiles else None
    links = [unit.GetAtomWithIdx(index) for index in _get_link_indices(unit)] if unit else []
    has_two_links = [link.GetTotalValence() for link in links] == [1, 1]
    if unit is None or not has_two_links or unit.GetNumAtoms() == 2:
        raise InputError(
            f"The repeat unit {text!r} is neither a known name nor a SMILES string with two singly "
            f"bonded *.{format_suggestion(text, REPEAT_UNITS)} {POLYMER_HINT}"
        )
    return unit
