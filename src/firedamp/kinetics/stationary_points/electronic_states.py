"""Ground-state multiplicities and low-lying electronic levels, which one surface cannot give."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from rdkit import Chem

from firedamp.chemistry.graphs import MolecularGraph, build_lewis_structure, compute_canonical_key
from firedamp.kinetics.stationary_points.constants import WAVENUMBER

type ElectronicLevels = tuple[tuple[int, float], ...]

# By SMILES: the multiplicity; the spin-orbit components of the ground term; and other terms that
# are populated in a flame. A level is its degeneracy and its cm⁻¹ above the lowest. Atoms are from
# the NIST Atomic Spectra Database, diatomics from Huber and Herzberg, and the rest from Jacox.
# Singlet CH2 is left out, because mechanisms have it as a species of its own.
_KNOWN_STATES: dict[str, tuple[int, list[tuple[int, float]], list[tuple[int, float]]]] = {
    "[C]": (3, [(1, 0), (3, 16.4), (5, 43.4)], [(5, 10193)]),
    "[N]": (4, [(4, 0)], [(10, 19228)]),
    "[O]": (3, [(5, 0), (3, 158.3), (1, 227.0)], [(5, 15868)]),
    "[F]": (2, [(4, 0), (2, 404.1)], []),
    "[S]": (3, [(5, 0), (3, 396.1), (1, 573.6)], [(5, 9239)]),
    "[Cl]": (2, [(4, 0), (2, 882.4)], []),
    "[CH]": (2, [(2, 0), (2, 28)], [(4, 5985)]),
    "[NH]": (3, [(3, 0)], [(2, 12688)]),
    "[OH]": (2, [(2, 0), (2, 139.2)], []),
    "[SH]": (2, [(2, 0), (2, 377)], []),
    "[C]=[C]": (1, [(1, 0)], [(6, 612), (3, 6250), (2, 8268)]),
    "[C]#N": (2, [(2, 0)], [(4, 9117)]),
    "[N]=O": (2, [(2, 0), (2, 119.8)], []),
    "O=O": (3, [(3, 0)], [(2, 7882), (1, 13121)]),
    "S=O": (3, [(3, 0)], [(2, 5862)]),
    "S=S": (3, [(3, 0)], [(2, 4395)]),
    "[C-]#[O+]": (1, [(1, 0)], []),
    "O[O]": (2, [(2, 0)], [(2, 7030)]),
    "[NH2]": (2, [(2, 0)], [(2, 11123)]),
    "[C]#C": (2, [(2, 0)], [(4, 3692)]),
    "[C]=C=O": (3, [(3, 0)], [(2, 5310)]),
    "[C]=C=[C]": (1, [(1, 0)], []),
    "[N]=C=O": (2, [(2, 0), (2, 95.6)], []),
    "[N]=C=[N]": (3, [(3, 0)], [(2, 8150)]),
    "[C]N=[N]": (3, [(3, 0)], [(2, 6830)]),
    "[C]C#N": (2, [(2, 0), (2, 40)], []),
    "[N]=[N+]=[N-]": (2, [(2, 0), (2, 71)], []),
    "[N]O": (3, [(3, 0)], []),
    "N[N]": (1, [(1, 0)], []),
    "CO[O]": (2, [(2, 0)], [(2, 7383)]),
    "C[O]": (2, [(2, 0), (2, 62)], []),
    "CC[O]": (2, [(2, 0)], [(2, 355)]),
}


class ElectronicState(NamedTuple):
    """The fields of `StationaryPoint` that describe its electrons."""

    multiplicity: int
    electronic_levels: ElectronicLevels
    spin_orbit_energy: float = 0.0


@cache
def _index_known_states() -> dict[str, ElectronicState]:
    states = {}
    for smiles, (multiplicity, components, terms) in _KNOWN_STATES.items():
        mean = sum(g * energy for g, energy in components) / sum(g for g, _ in components)
        levels = tuple((g, WAVENUMBER * energy) for g, energy in components + terms)
        key = compute_canonical_key(MolecularGraph.from_smiles(smiles))
        states[key] = ElectronicState(multiplicity, levels, -WAVENUMBER * mean)
    return states


def get_electronic_state(graph: MolecularGraph) -> ElectronicState:
    """Return the ground state of the molecule `graph`: tabulated, or from its Lewis structure."""
    key = compute_canonical_key(graph._replace(isotopes=()))
    if state := _index_known_states().get(key):
        return state
    multiplicity = 2 if sum(graph.numbers) % 2 else 3 if _is_triplet(key) else 1
    return ElectronicState(multiplicity, ((multiplicity, 0.0),))


def couple_multiplicities(multiplicities: Iterable[int]) -> set[int]:
    """Return each 2S + 1 to which molecules with these `multiplicities` can couple."""
    totals = {1}
    for own in multiplicities:
        totals = {m for total in totals for m in range(abs(total - own) + 1, total + own, 2)}
    return totals


def _is_triplet(key: str) -> bool:
    """Return whether a molecule with an even number of electrons keeps two of them unpaired."""
    molecule = build_lewis_structure(key)
    Chem.FastFindRings(molecule)
    sites = [atom for atom in molecule.GetAtoms() if atom.GetNumRadicalElectrons()]

    def find_donors(atom: Chem.Atom) -> set[int]:
        """Return the neighbours whose lone pair can form a dative π bond."""
        return {a.GetIdx() for a in atom.GetNeighbors() if a.GetAtomicNum() in (7, 8, 16)}

    if len(sites) == 1:  # a carbene or nitrene; vinylidenes and cyclic carbenes are singlets
        site = sites[0]
        is_vinylidene = site.GetAtomicNum() == 6 and site.GetDegree() == 1
        return not (find_donors(site) or is_vinylidene or site.IsInRing())
    # Two sites at one donor are a 1,3-dipole, such as ozone, CH2OO or a nitro group.
    return any(
        not any(find_donors(site) & find_donors(other) for other in sites if other is not site)
        for site in sites
    )
