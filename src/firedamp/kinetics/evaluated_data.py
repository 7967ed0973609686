"""Published thermochemistry and transport data that come with Cantera, matched by structure."""

import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cantera as ct

from firedamp.chemistry.species import Species
from firedamp.kinetics.bundled_references import ALZUETA, GRI, NUIG
from firedamp.kinetics.species_matching import SpeciesIndex, get_ground_state

NASA = "nasa_gas.yaml"
_OUTDATED_SPECIES = {"C2O"}  # NASA's 291 kJ/mol is the only value, and 85 too low


@cache
def load_species_entries(file_name: str) -> list[ct.Species]:
    """Return the species of one of Cantera's data files."""
    with warnings.catch_warnings(action="ignore"):  # of discontinuous polynomials
        return ct.Species.list_from_file(file_name)


@cache
def load_species_index(file_name: str) -> SpeciesIndex:
    """Return the species of one of Cantera's data files, by structure."""
    return SpeciesIndex(load_species_entries(file_name))


def iterate_evaluated_entries(species: Species) -> Iterator[tuple[str, ct.Species]]:
    """Yield the file name and entry of each source of the ground state of `species`, best first."""
    if species.name in _OUTDATED_SPECIES:
        return
    # For small species the newest source follows the Active Thermochemical Tables, while NASA's
    # radicals date from 1993. From three carbon atoms on, NUIG has group estimates, which NASA's
    # measurements improve on, except for the larger radicals.
    carbon_count, hydrogen_count = species.composition["C"], species.composition["H"]
    is_radical = (hydrogen_count + species.composition["N"]) % 2
    if carbon_count == 3 or (carbon_count > 3 and not is_radical):
        file_names = [NASA, NUIG]
    else:
        file_names = [ALZUETA, NUIG, GRI, NASA]
    for file_name in file_names:
        if states := load_species_index(file_name).find_states(species):
            yield Path(file_name).name, get_ground_state(states)
