"""Parsing a chemical equation as chemists, Cantera and CHEMKIN write it."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from firedamp.chemistry.mixtures import parse_amounts
from firedamp.chemistry.species import Species, identify_species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.spin import count_radical_sites
from firedamp.utils.errors import InputError

_EXAMPLE = '"CH4 + OH => CH3 + H2O"'
_ARROW = re.compile(r"<[-=]+>|[-=]+>|[→⟶⇒↔⟷⇄⇌⇔]|(?<=\s)=+(?=\s)")
_FALLOFF_COLLIDER = re.compile(r"\(\s*\+\s*([^()]+?)\s*\)")
_GENERIC_COLLIDER = re.compile(r"\+\s*[Mm]\s*(?=\+|$)|^\s*[Mm]\s*\+")
_RADICAL_DOTS = re.compile("[•·∙⋅]")
_MAX_COEFFICIENT = 100


class Equation(NamedTuple):
    """A chemical equation, with one entry for each molecule and without third bodies.

    Attributes:
        reactants: In the order written.
        products: In the order written.
        collider: The third body that the equation names; None for M or for none.
    """

    reactants: tuple[Species, ...]
    products: tuple[Species, ...]
    collider: Species | None = None

    def get_smiles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the SMILES strings of the reactants and of the products."""
        return tuple(s.smiles for s in self.reactants), tuple(s.smiles for s in self.products)

    def __str__(self) -> str:
        sides = self.reactants, self.products
        return " => ".join(" + ".join(species.name for species in side) for side in sides)


def parse_equation(text: str) -> Equation:
    """Return the equation in `text`, such as "H + O2 (+M) <=> HO2 (+M)" or "2 OH -> O + H2O".

    A stable molecule on both sides of an association or a dissociation is its third body.

    Raises:
        InputError: `text` is not one equation, or has an unknown species.
    """
    normalized = _RADICAL_DOTS.sub("", unicodedata.normalize("NFKC", text)).strip()
    sides = _ARROW.split(normalized)
    if len(sides) == 1 and normalized.count("=") == 1:  # CHEMKIN's arrow, or a double bond
        sides = normalized.split("=")
    if len(sides) != 2 or not all(side.strip() for side in sides):
        raise InputError(
            f"`equation` {text!r} needs reactants, one arrow and products, as in {_EXAMPLE}."
        )
    (reactants, colliders), (products, product_colliders) = map(_parse_side, sides)
    if colliders != product_colliders or len(colliders) > 1:
        raise InputError(f"`equation` {text!r} needs the same single third body on both sides.")
    if colliders:
        return Equation(reactants, products, colliders[0])
    return _extract_collider(reactants, products)


def _parse_side(text: str) -> tuple[tuple[Species, ...], list[Species | None]]:
    """Return the molecules, and the third bodies in parentheses or as M, for which None stands."""
    names = _FALLOFF_COLLIDER.findall(text)
    text, generic_count = _GENERIC_COLLIDER.subn("", _FALLOFF_COLLIDER.sub("", text).strip())
    colliders = [None if name in ("M", "m") else parse_species(name) for name in names]
    molecules: list[Species] = []
    for species, amount in parse_amounts(text)[0].items():
        if not amount.is_integer() or amount > _MAX_COEFFICIENT:
            raise InputError(
                f"`equation` has {amount:g} {species.name}, so it is not an elementary step, "
                "which has one or two whole molecules as reactants."
            )
        # Stereoisomers are one species.
        molecules += [identify_species(species.graph)] * int(amount)
    return tuple(molecules), colliders + [None] * generic_count


def _extract_collider(reactants: tuple[Species, ...], products: tuple[Species, ...]) -> Equation:
    for species in Counter(reactants) & Counter(products):
        before, after = list(reactants), list(products)
        before.remove(species)
        after.remove(species)
        is_noble_gas = len(species.graph.numbers) == 1 and not count_radical_sites(species)
        is_association = (len(before), len(after)) == (2, 1)
        # A radical reacts in CH3CHO + CH3 => CH4 + CO + CH3, and is released again.
        is_dissociation = (len(before), len(after)) == (1, 2) and not count_radical_sites(species)
        is_inert = bool(before and after) and (is_noble_gas or species.name == "N2")
        if is_association or is_dissociation or is_inert:
            return Equation(tuple(before), tuple(after), species)
    return Equation(reactants, products)
