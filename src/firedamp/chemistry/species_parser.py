"""Resolving a name, a formula or a SMILES string to a species."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from ase.data import atomic_numbers
from rdkit import Chem, rdBase

from firedamp.chemistry.graphs import MolecularGraph, format_condensed_formula, format_hill_formula
from firedamp.chemistry.polymers import POLYMER_HINT, parse_polymer
from firedamp.chemistry.species import (
    HASH_SUFFIX,
    Species,
    find_species_by_systematic_name,
    get_species_by_name,
    identify_species,
    load_catalogue,
)
from firedamp.chemistry.structural_names import format_structural_name, parse_structural_name
from firedamp.utils.errors import InputError, format_suggestion

_FORMULA_TERM = re.compile(r"([A-Z][a-z]?)([1-9]\d{0,3})?")
_MAX_TEXT_LENGTH = 4000


def parse_species(text: str) -> Species:
    """Return the species that `text` gives by name, formula, SMILES string or repeat unit.

    A catalogue name takes precedence, so CO is carbon monoxide and not the SMILES of methanol.

    Raises:
        InputError: `text` is unknown or ambiguous, or is not one neutral molecule.
    """
    species_by_name = get_species_by_name()
    if text in species_by_name:
        return species_by_name[text]
    if len(text) > _MAX_TEXT_LENGTH:
        raise InputError(
            f"A molecule may take up to {_MAX_TEXT_LENGTH} characters to write, not {len(text)}."
        )
    counts, molecule = _parse_formula(text), parse_polymer(text) or _parse_smiles(text)
    if not molecule and (species := _resolve_derived_name(text, is_formula=bool(counts))):
        return species
    if counts and molecule:
        raise InputError(
            f"{text} could be a formula or a SMILES string. Give the molecule's name, "
            f"or a SMILES string with brackets: {Chem.MolToSmiles(molecule, allHsExplicit=True)}."
        )
    if molecule:
        return _resolve_smiles(text, molecule)
    normalized_name = _normalize_name(text)
    if normalized_name in _get_species_by_normalized_name() and text not in atomic_numbers:
        return _get_species_by_normalized_name()[normalized_name]
    if "0" in text and text.replace("0", "O") in species_by_name:
        raise InputError(f"{text} has a zero in it. Did you mean {text.replace('0', 'O')}?")
    if counts := counts or _parse_formula(text.upper()):
        return _resolve_formula(text, counts)
    if normalized_name == "air":
        raise InputError(
            'Air takes no amount. Write "CH4 in air" and give `phi`, or give the O2 and N2 '
            'themselves, as in "21 O2 + 79 N2".'
        )
    if text.endswith("-"):
        raise InputError(f"{text} is an ion, and firedamp's potentials are for neutral systems.")
    if normalized_name.startswith("poly"):
        raise InputError(f"{text} has no length. {POLYMER_HINT}")
    # A similar formula is another molecule, so only names in words are suggested.
    suggestion = format_suggestion(text, [name for name in species_by_name if name.islower()])
    raise InputError(f"{text!r} is not a known name, a formula or a SMILES string.{suggestion}")


def find_species_name(species: Mapping[str, Species], query: str) -> str:
    """Return the key of `species`, an analysis's species by name, that `query` denotes.

    `query` is a name, a systematic name, a formula or a SMILES string.

    Raises:
        InputError: `query` matches no species, or several.
    """
    query = unicodedata.normalize("NFKC", query).strip()  # CH₄, as pasted from a page
    if query in species:
        return query
    try:
        matches = [name for name in [parse_species(query).name] if name in species]
    except InputError:
        matches = [s.name for s in species.values() if query in (s.formula, s.smiles)]
    if not matches and (renamed := find_species_by_systematic_name(species.values(), query)):
        return renamed.name
    if len(matches) > 1:
        raise InputError(f"{query} could be any of {', '.join(matches[:20])}. Name one of them.")
    if not matches:
        raise InputError(
            f"No {query} was seen in this run; species.csv lists what was."
            + format_suggestion(query, species)
        )
    return matches[0]


def _resolve_derived_name(text: str, *, is_formula: bool) -> Species | None:
    """Return the species to which an analysis gives the name `text`, or that spelling."""
    if HASH_SUFFIX.search(text):
        if species := find_species_by_systematic_name(load_catalogue().values(), text):
            return species
        raise InputError(
            f"The name {text} ends in a hash, which does not give the structure. Give the SMILES "
            "string that summary.json lists for it."
        )
    if not (graph := parse_structural_name(text)):
        return None
    species = identify_species(graph)
    if not _parse_smiles(species.smiles):  # a complex with too many bonds, such as CH4O
        return None
    spellings = [] if is_formula else [format_structural_name(graph), *species.systematic_names]
    return species if text in (species.name, *spellings) else None


def _normalize_name(name: str) -> str:
    """Remove case, separators and bond symbols. A final minus sign is a charge, and stays."""
    return re.sub(r"[\s,_=#≡-](?=.)", "", name).casefold()


@cache
def _get_species_by_normalized_name() -> dict[str, Species]:
    condensed = {format_condensed_formula(s.graph) or s.name: s for s in load_catalogue().values()}
    # A condensed formula without H would also be the SMILES string of another molecule.
    names = {name: s for name, s in condensed.items() if "H" in name} | get_species_by_name()
    return {_normalize_name(name): species for name, species in names.items()}


def _parse_formula(text: str) -> Counter[str] | None:
    """Return the atom counts if `text` is a molecular formula, in which no element repeats."""
    terms = _FORMULA_TERM.findall(text)
    counts = Counter({symbol: int(count or 1) for symbol, count in terms})
    is_formula = "".join(map("".join, terms)) == text and len(counts) == len(terms)
    return counts if is_formula and all(atomic_numbers.get(symbol) for symbol in counts) else None


def _parse_smiles(text: str) -> Chem.Mol | None:
    if not text.isascii() or len(text.split()) != 1:  # RDKit would parse the rest as a title
        return None
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(text)


def _resolve_smiles(text: str, molecule: Chem.Mol) -> Species:
    if len(Chem.GetMolFrags(molecule)) > 1:
        raise InputError(f"{text} is several molecules. Join them with + instead.")
    if Chem.GetFormalCharge(molecule):
        raise InputError(f"{text} is an ion, and firedamp's potentials are for neutral systems.")
    if not all(atom.GetAtomicNum() for atom in molecule.GetAtoms()):
        raise InputError(f"{text} has wildcards. {POLYMER_HINT}")
    if any(atom.GetIsotope() for atom in molecule.GetAtoms()):
        raise InputError(f"{text} has isotopes. For other masses, use `start`.")
    species = identify_species(MolecularGraph.from_rdkit(Chem.AddHs(molecule)))
    smiles = Chem.MolToSmiles(molecule)
    has_stereochemistry = smiles != Chem.MolToSmiles(molecule, isomericSmiles=False)
    return replace(species, smiles=smiles) if has_stereochemistry or not species.smiles else species


def _resolve_formula(text: str, counts: Counter[str]) -> Species:
    isomers = [s for s in load_catalogue().values() if s.formula == format_hill_formula(counts)]
    heavy_count = counts.total() - counts["H"]
    if len(isomers) == 1 and heavy_count <= 2:
        return isomers[0]
    if heavy_count == 1 or counts.total() == 2:  # these have only one possible graph
        hydrogens = f"H{counts['H']}"
        smiles = "".join(f"[{symbol}{hydrogens}]" for symbol in counts.elements() if symbol != "H")
        if molecule := _parse_smiles(smiles):
            return _resolve_smiles(text, molecule)
    if not isomers:
        raise InputError(
            f"The formula {text} does not say how its atoms are bonded. Give a SMILES string."
        )
    choices = ", ".join(
        f"{s.other_names[0]} ({s.name}, SMILES {s.smiles})" if s.other_names else s.name
        for s in isomers
    )
    raise InputError(
        f"The formula {text} is ambiguous. It could be {choices}, or another isomer. "
        "Give a name or a SMILES string."
    )
