"""Writes a Cantera phase as a YAML file and as CHEMKIN files."""

import warnings
from pathlib import Path

import cantera as ct
from cantera import yaml2ck

from firedamp.kinetics.mechanism_set import MECHANISM_FILE
from firedamp.kinetics.nasa_polynomials import convert_to_nasa7
from firedamp.kinetics.reference import KMOL_PER_M3
from firedamp.kinetics.refinement.rate_limits import scale_rate
from firedamp.utils.atomic_io import write_text

CHEMKIN_FILES = "chem.inp", "therm.dat", "tran.dat"
MECHANISM_OUTPUTS = MECHANISM_FILE, *CHEMKIN_FILES
_UNITS = {"length": "cm", "quantity": "mol", "activation-energy": "cal/mol"}
_MAX_CHEMKIN_NAME_LENGTH = 18


def write_yaml(gas: ct.Solution, path: Path) -> None:
    """Write `gas`, with its header and its current state, to the file `path`."""
    # A rate that was built in Python has no units. Cantera would fail to convert it or, for PLOG,
    # write its SI value under the other units. It has them after it is loaded from YAML.
    with warnings.catch_warnings(action="ignore"):  # of a user's discontinuous polynomials
        reloaded = ct.Solution(yaml=gas.write_yaml(precision=17))
    reloaded.update_user_header(dict(gas.input_header))
    write_text(path, reloaded.write_yaml(units=_UNITS, precision=12))  # Cantera ignores a full disk


def write_chemkin(gas: ct.Solution, directory: Path) -> list[str]:
    """Write `CHEMKIN_FILES` to `directory`, with each reaction's note as a comment.

    Returns:
        Sentences that say what could not be written, and why.
    """
    header = _format_comment(gas.input_header.get("description", ""))
    try:
        species = [_convert_species(one) for one in gas.species()]
        thermo_text = yaml2ck.build_thermodynamics_text(species, separate_file=True)
        reaction_texts = [_format_reaction(reaction, species) for reaction in gas.reactions()]
    except (NotImplementedError, ValueError) as error:
        return [
            f"There are no CHEMKIN files, since that format cannot hold the mechanism: {error}."
        ]
    sections = [
        yaml2ck.build_elements_text(map(ct.Element, gas.element_names)),
        yaml2ck.build_species_text(species),
        "".join(["REACTIONS CAL/MOLE MOLE\n", *reaction_texts, "END\n"]),
    ]
    reactions_path, thermo_path, transport_path = (directory / name for name in CHEMKIN_FILES)
    write_text(reactions_path, header + "\n".join(sections))
    write_text(thermo_path, thermo_text)
    if described := [one for one in species if one.transport is not None]:
        transport_text = yaml2ck.build_transport_text(described, separate_file=True)
        write_text(transport_path, transport_text + "\n")
    if missing := [one.name for one in species if one.transport is None]:
        return [
            f"Transport data are missing for {len(missing)} species, such as {missing[0]}, so the "
            "mechanism cannot run a flame until you add them."
        ]
    return []


def _convert_species(species: ct.Species) -> ct.Species:
    """Return `species` with two NASA7 ranges and a one-line note, as CHEMKIN needs."""
    if len(species.name) > _MAX_CHEMKIN_NAME_LENGTH:
        raise ValueError(f"{species.name} has over {_MAX_CHEMKIN_NAME_LENGTH} characters")
    entry = dict(species.input_data)
    entry["thermo"] = convert_to_nasa7(species.thermo, 0.0)
    entry["note"] = " ".join(f"{entry.get('smiles', '')} {entry.get('note', '')}".split())
    for section in entry["thermo"], entry.get("transport", {}):
        if "note" in section:
            section["note"] = " ".join(str(section["note"]).split())
    return ct.Species.from_dict(entry)


def _format_reaction(reaction: ct.Reaction, species: list[ct.Species]) -> str:
    """`yaml2ck` drops the note, which says whether a rate is computed, estimated or copied."""
    comment, third_body = (
        _format_comment(str(reaction.input_data.get("note", ""))),
        reaction.third_body,
    )
    if third_body and third_body.name == "M" and third_body.default_efficiency != 1:
        raise ValueError(f"{reaction.equation} has a default efficiency other than 1")
    if third_body and third_body.mass_action and isinstance(reaction.rate, ct.PlogRate):
        # `yaml2ck` converts the units of a PLOG rate as if its third body were not a reactant.
        scaled = ct.Reaction(
            equation=reaction.equation, rate=scale_rate(reaction.rate, KMOL_PER_M3)
        )
        scaled.duplicate, reaction = reaction.duplicate, scaled
    _, *lines, _ = yaml2ck.build_reactions_text([reaction], species).splitlines(keepends=True)
    return comment + "".join(lines)


def _format_comment(text: str) -> str:
    return "".join(f"! {line}\n" for line in text.splitlines())
