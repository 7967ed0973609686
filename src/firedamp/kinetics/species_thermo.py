"""A species' NASA polynomials: evaluated data, or computed from its minimum and corrected."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Protocol

import cantera as ct
import numpy as np
from numpy.typing import ArrayLike

from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.defaults import Level
from firedamp.kinetics.enthalpy_corrections import (
    EnthalpyCorrections,
    EnthalpySample,
    fit_corrections,
    get_corrections_key,
    load_bundled_corrections,
)
from firedamp.kinetics.evaluated_data import iterate_evaluated_entries
from firedamp.kinetics.nasa_polynomials import (
    MAX_TEMPERATURE,
    convert_to_nasa7,
    create_polynomials,
    fit_nasa7,
)
from firedamp.kinetics.species_matching import STANDARD_TEMPERATURE
from firedamp.kinetics.stationary_points.cache import ResultCache
from firedamp.kinetics.stationary_points.characterization import UnboundSpeciesError
from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE
from firedamp.kinetics.stationary_points.partition_functions import compute_thermal_functions
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.potential.model import Model
from firedamp.utils.errors import InputError
from firedamp.utils.units import BOLTZMANN

_ATMOSPHERE = ct.one_atm / 1e5  # bar; the standard state of Cantera's and CHEMKIN's polynomials
_VALID_TEMPERATURE = 4000.0  # K; evaluated data are refitted if they diverge below it
# For each element, the molecule that fixes its energy when bond corrections would cost too much.
_ELEMENT_REFERENCES = {"H": "H2", "C": "CH4", "N": "NH3", "O": "H2O", "F": "HF", "S": "H2S"}
_ELEMENT_REFERENCES |= {"Cl": "HCl", "He": "He", "Ne": "Ne", "Ar": "Ar"}
# Species with well-known enthalpies, to which a model without bundled corrections is fitted.
CALIBRATION_SPECIES = """
    H O O2 OH HO2 H2O2 C CH CH2 CH3 CO CO2 HCO CH2O CH3O CH2OH CH3OH HCOOH CH3OO CH3OOH C2H C2H2
    C2H3 C2H4 C2H5 C2H6 HCCO CH2CO CH3CO CH3CHO cC2H4O C2H5OH CH3OCH3 pC3H4 C3H6 C3H8 nC4H10 C6H6
    N N2 NH NH2 NNH N2H2 N2H4 NO NO2 N2O HNO HONO NH2OH HCN NCO HNCO SO2
"""
# kJ/mol. The usual size of the error where only the elements' energies are fixed.
_UNCORRECTED_ERRORS = {"model": 20.0, "dft": 15.0, "ccsd(t)": 5.0}


@dataclass(frozen=True, eq=False)
class SpeciesThermo:
    """The thermochemistry of one species.

    Attributes:
        entry: Cantera's `thermo` entry, with two NASA7 ranges and a standard state of 1 atm.
        source: The file of the evaluated data, or "computed at level ...".
        is_evaluated: Whether it is published data.
        uncertainty: The standard error of a computed enthalpy of formation, in kJ/mol.
        deviation: The model deviation at the minimum of a computed species, in eV/Å.
    """

    entry: dict[str, Any]
    source: str
    is_evaluated: bool
    uncertainty: float = 0.0
    deviation: float = 0.0

    @property
    def polynomials(self) -> ct.SpeciesThermo:
        """A new Cantera object of `entry`, whose functions are in J, kmol and K."""
        return create_polynomials(self.entry)

    @cached_property
    def formation_enthalpy(self) -> float:
        """At 298.15 K, in kJ/mol."""
        return self.polynomials.h(STANDARD_TEMPERATURE) / 1e6

    @property
    def standard_entropy(self) -> float:
        """At 298.15 K and 1 bar, in J/mol/K."""
        entropy = self.polynomials.s(STANDARD_TEMPERATURE) + ct.gas_constant * np.log(_ATMOSPHERE)
        return float(entropy) / 1e3

    def compute_gibbs_energy(self, temperatures: ArrayLike) -> np.ndarray:
        """Return H - TS in eV per molecule, at 1 atm and `temperatures` in K."""
        polynomials = self.polynomials
        energies = np.vectorize(lambda t: polynomials.h(t) - t * polynomials.s(t), [float])
        return energies(temperatures) * BOLTZMANN / ct.gas_constant


class MinimumSource(Protocol):
    """The part of `TheoryContext` that thermochemistry needs, which documents each member."""

    model: Model | None
    level: Level

    @property
    def surface(self) -> PotentialSurface:
        """The surface of all geometries."""

    @property
    def cache(self) -> ResultCache:
        """The cache of the surface and the level."""

    def get_species(self, species: Species) -> StationaryPoint:
        """Return the lowest conformer of `species`, with the energy of `level`."""


@lru_cache(maxsize=20_000)
def find_evaluated_thermo(species: Species) -> SpeciesThermo | None:
    """Return the best published data for `species`, or None if Cantera comes with none."""
    for source, entry in iterate_evaluated_entries(species):
        nasa7 = convert_to_nasa7(entry.thermo, _VALID_TEMPERATURE)
        nasa7.pop("note", None)
        return SpeciesThermo(nasa7, source, is_evaluated=True)
    return None


def compute_species_thermo(context: MinimumSource, species: Species) -> SpeciesThermo:
    """Compute the polynomials of `species` at the level of `context`, from 200 to 6000 K."""
    point, corrections = context.get_species(species), get_corrections(context, species)
    enthalpy = compute_standard_enthalpy(point) + corrections.compute_correction(species)
    entropy = compute_thermal_functions(point, STANDARD_TEMPERATURE, _ATMOSPHERE).entropy
    entry = fit_nasa7(
        lambda temperatures: (
            compute_thermal_functions(point, temperatures).heat_capacity / BOLTZMANN
        ),
        enthalpy * KILOJOULE_PER_MOLE / BOLTZMANN,
        float(entropy / BOLTZMANN),
        MAX_TEMPERATURE,
    )
    return SpeciesThermo(
        entry,
        f"computed at level {context.level}",
        is_evaluated=False,
        uncertainty=corrections.estimate_error(point.deviation),
        deviation=point.deviation,
    )


def compute_standard_enthalpy(point: StationaryPoint) -> float:
    """Return the enthalpy at 298.15 K in kJ/mol, on the scale of `point.energy`."""
    thermal_energy = compute_thermal_functions(point, STANDARD_TEMPERATURE).enthalpy
    return float(point.ground_energy + thermal_energy) / KILOJOULE_PER_MOLE


def create_enthalpy_sample(
    context: MinimumSource, species: Species, formation_enthalpy: float
) -> EnthalpySample:
    """Compute `species`, and compare it with its known `formation_enthalpy` in kJ/mol."""
    point = context.get_species(species)
    correction = formation_enthalpy - compute_standard_enthalpy(point)
    return EnthalpySample(species, correction, point.deviation)


def get_corrections(context: MinimumSource, species: Species) -> EnthalpyCorrections:
    """Return the corrections that apply to `species` on the surface and level of `context`.

    They are the bundled ones if those cover its elements. Otherwise a model is calibrated against
    evaluated data, for the elements that they lack. A calculator and CCSD(T) are too slow for
    that, and get one molecule for each element.

    Raises:
        InputError: `species` has an element for which there is no reference molecule.
    """
    key = get_corrections_key(context.level, context.surface.identity)
    bundled = load_bundled_corrections().get(key)
    if bundled and bundled.covers_elements(species):
        return bundled
    if unknown := sorted(species.composition.keys() - _ELEMENT_REFERENCES):
        raise InputError(
            f"{species.name} has no enthalpy of formation, since there is no reference molecule "
            f"for {', '.join(unknown)}. The elements are {', '.join(_ELEMENT_REFERENCES)}."
        )
    is_noble_gas = _ELEMENT_REFERENCES.get(species.formula) == species.formula
    if context.model and context.level != "ccsd(t)" and not is_noble_gas:
        calibrated = context.cache.get_or_compute(
            ("corrections", CALIBRATION_SPECIES, bundled),
            lambda: _calibrate_corrections(context, bundled),
        )
        if calibrated and calibrated.covers_elements(species):
            return calibrated
    return _fix_element_energies(context, species)


def _calibrate_corrections(
    context: MinimumSource, base: EnthalpyCorrections | None
) -> EnthalpyCorrections | None:
    """Extend `base` with the species that it does not cover, of those that the surface binds."""
    samples = []
    for name in [*_ELEMENT_REFERENCES.values(), *CALIBRATION_SPECIES.split()]:
        if not (base and base.covers_elements(get_species_by_name()[name])):
            with suppress(InputError, UnboundSpeciesError):
                samples.append(_create_reference_sample(context, name))
    return fit_corrections(samples, base) if samples else base


def _create_reference_sample(context: MinimumSource, name: str) -> EnthalpySample:
    species = get_species_by_name()[name]
    context.get_species(species)  # fails before the data files are read
    if (thermo := find_evaluated_thermo(species)) is None:
        raise InputError(f"Cantera's data files have no enthalpy of formation of {name}.")
    return create_enthalpy_sample(context, species, thermo.formation_enthalpy)


def _fix_element_energies(context: MinimumSource, species: Species) -> EnthalpyCorrections:
    """Return the energies of the elements that make their reference molecules exact."""

    def compute_coefficient(symbol: str) -> float:
        sample = _create_reference_sample(context, _ELEMENT_REFERENCES[symbol])
        counts = sample.species.composition
        hydrogen = counts["H"] * compute_coefficient("H") if len(counts) > 1 else 0.0
        return (sample.correction - hydrogen) / counts[symbol]

    coefficients = {f"element {s}": compute_coefficient(s) for s in species.composition}
    is_reference = species.name in _ELEMENT_REFERENCES.values()
    return EnthalpyCorrections(
        coefficients, 0.0 if is_reference else _UNCORRECTED_ERRORS[context.level]
    )
