"""Lennard-Jones transport data: published where Cantera comes with it, otherwise estimated."""

from typing import Any, NamedTuple

from firedamp.chemistry.graphs import build_lewis_structure
from firedamp.chemistry.species import Species
from firedamp.kinetics.evaluated_data import iterate_evaluated_entries

ESTIMATE = "estimate"
# Å³. Their sum gives σ of H2, N2, O2, CO2, benzene and the n-alkanes to within 5%.
_ATOMIC_VOLUMES = {"H": 6.5, "C": 17.0, "N": 16.0, "O": 12.0}
_BASE_VOLUME, _DEFAULT_VOLUME = 12.0, 25.0


class TransportData(NamedTuple):
    """The transport data of one species.

    Attributes:
        entry: Cantera's `transport` entry, in Å, K and Debye.
        source: The file of the published data, or `ESTIMATE`.
    """

    entry: dict[str, Any]
    source: str

    @property
    def diameter(self) -> float:
        """The Lennard-Jones σ in Å."""
        return self.entry["diameter"]

    @property
    def well_depth(self) -> float:
        """The Lennard-Jones ε over Boltzmann's constant, in K."""
        return self.entry["well-depth"]


def get_transport_data(species: Species) -> TransportData:
    """Return the published data of `species`, or else `estimate_transport_data(species)`."""
    for source, entry in iterate_evaluated_entries(species):
        if entry.transport:
            values = dict(entry.transport.input_data)
            values.pop("note", None)
            return TransportData(values, source)
    return estimate_transport_data(species)


def estimate_transport_data(species: Species) -> TransportData:
    """Estimate σ³ from atomic volumes, and ε from the number of heavy atoms.

    The power law for ε passes through propane's 267 K and heptane's 460 K.
    """
    composition = species.composition
    volume = sum(
        _ATOMIC_VOLUMES.get(symbol, _DEFAULT_VOLUME) * n for symbol, n in composition.items()
    )
    heavy_count = composition.total() - composition["H"]
    entry = {
        "model": "gas",
        "geometry": _classify_geometry(species),
        "diameter": round((_BASE_VOLUME + volume) ** (1 / 3), 3),
        "well-depth": round(132 * max(heavy_count, 0.2) ** 0.64, 1),
        "rotational-relaxation": 1.0,
    }
    return TransportData(entry, ESTIMATE)


def _classify_geometry(species: Species) -> str:
    """Return "atom", "linear" or "nonlinear". Only an sp carbon atom counts as straight."""
    if species.composition.total() == 1:
        return "atom"
    is_linear = species.smiles and all(
        atom.GetDegree() == 1
        or (atom.GetDegree() == 2 and atom.GetSymbol() == "C" and atom.GetTotalValence() == 4)
        for atom in build_lewis_structure(species.key).GetAtoms()
    )
    return "linear" if is_linear else "nonlinear"
