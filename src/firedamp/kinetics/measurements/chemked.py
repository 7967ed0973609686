"""Ignition delays in ChemKED's YAML format (Weber and Niemeyer, Int. J. Chem. Kinet. 50, 2018)."""

import re
from pathlib import Path
from typing import Any, get_args

import yaml
from ase.data import atomic_masses
from rdkit import Chem, rdBase

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species, identify_species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.measurements.points import Measurement, convert_quantity
from firedamp.kinetics.reactors.ignition import IgnitionDefinition, IgnitionFeature
from firedamp.utils.errors import READ_ERRORS, InputError, translate_errors

_MAX_PRESSURE_RISE = 0.1  # relative, until ignition; beyond it the gas is not at constant volume
_QUANTITY = re.compile(r"\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(.*)")


def read_chemked(path: Path) -> list[Measurement]:
    """Return the data points of the ChemKED file at `path`, or raise `InputError`."""
    errors = (*READ_ERRORS, yaml.YAMLError)
    with translate_errors(f"{path} is not a ChemKED file", "Check it with PyKED.", errors):
        document = yaml.safe_load(path.read_bytes()) or {}
        if (experiment := document["experiment-type"]) != "ignition delay":
            raise InputError(f"{path} has the experiment-type {experiment!r}, not ignition delay.")
        apparatus = document.get("apparatus", {}).get("kind", "shock tube")
        measurements = []
        for number, point in enumerate(document["datapoints"], start=1):
            try:
                entry = document.get("common-properties", {}) | point
                measurements.append(_convert_point(path.name, entry, apparatus))
            except InputError as error:
                raise InputError(
                    f"Data point {number} of {path}: {str(error).rstrip('.')}."
                ) from None
    return measurements


def _convert_point(source: str, point: dict[str, Any], apparatus: str) -> Measurement:
    delay = convert_quantity("delay", *_split_quantity(point["ignition-delay"]))
    target, feature = point["ignition-type"]["target"], point["ignition-type"]["type"]
    limitation = ""
    if apparatus != "shock tube" or {"volume-history", "time-histories"} & point.keys():
        limitation = "it needs the volume history of its apparatus"
    elif feature not in get_args(IgnitionFeature.__value__):
        limitation = f"its ignition type {feature!r} is not implemented"
    elif "pressure-rise" in point:
        rise, unit = _split_quantity(point["pressure-rise"])
        time_unit = convert_quantity("delay", 1, re.sub(r"^1?\s*/", "", unit))
        if rise * delay / time_unit > _MAX_PRESSURE_RISE:
            limitation = f"its pressure rises by over {_MAX_PRESSURE_RISE:.0%} before ignition"
    return Measurement(
        source,
        convert_quantity("temperature", *_split_quantity(point["temperature"])),
        convert_quantity("pressure", *_split_quantity(point["pressure"])),
        _convert_composition(point["composition"]),
        delay,
        IgnitionDefinition(target, feature),
        limitation,
    )


def _split_quantity(entry: Any) -> tuple[float, str]:
    """Return the number and unit of "1.6 atm", which a list may follow with its uncertainty."""
    text = str(entry[0] if isinstance(entry, list) else entry)
    if not (match := _QUANTITY.fullmatch(text)):
        raise InputError(f"{text!r} is not a number with a unit")
    return float(match[1]), match[2]


def _convert_composition(composition: dict[str, Any]) -> dict[Species, float]:
    if (basis := composition["kind"]) not in ("mole fraction", "mole percent", "mass fraction"):
        raise InputError(f"the composition has the unknown kind {basis!r}")
    amounts = {}
    for entry in composition["species"]:
        species, (amount, _) = _identify_entry(entry), _split_quantity(entry["amount"])
        if basis == "mass fraction":
            amount /= atomic_masses[list(species.graph.numbers)].sum()
        if amount > 0:
            amounts[species] = amount
    return amounts


def _identify_entry(entry: dict[str, Any]) -> Species:
    with rdBase.BlockLogs():
        molecule = None
        if "SMILES" in entry:
            molecule = Chem.MolFromSmiles(str(entry["SMILES"]))
        elif "InChI" in entry:
            molecule = Chem.MolFromInchi("InChI=" + str(entry["InChI"]).removeprefix("InChI="))
        if molecule:
            return identify_species(MolecularGraph.from_rdkit(Chem.AddHs(molecule)))
    name = entry["species-name"]
    return parse_species("NO" if name is False else str(name))  # YAML 1.1 reads NO as a boolean
