"""Selects the default reference mechanism, among those that come with Cantera."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from firedamp.analysis.bond_history import History
from firedamp.chemistry.species import Species
from firedamp.kinetics.bundled_references import ALZUETA, GRI, NUIG, REITZ
from firedamp.kinetics.reference import ReferenceMechanism

_MAX_GRI_CARBON_COUNT, _MAX_NUIG_CARBON_COUNT = 3, 8


def select_reference(species: Iterable[Species]) -> str:
    """Return the file name of the mechanism that best covers a mixture of `species`."""
    compositions = [one.composition for one in species if one.formula not in ("N2", "CO", "CO2")]
    carbon_count = max((composition["C"] for composition in compositions), default=0)
    nitrogen_compounds = [composition for composition in compositions if composition["N"]]
    if not carbon_count and any(composition["H"] for composition in nitrogen_compounds):
        return ALZUETA
    if carbon_count <= _MAX_GRI_CARBON_COUNT or nitrogen_compounds:  # the others lack nitrogen
        return GRI
    return NUIG if carbon_count <= _MAX_NUIG_CARBON_COUNT else REITZ


def load_mixture_reference(
    source: Path | str | None, species: Iterable[Species]
) -> ReferenceMechanism:
    """Load `source` or, if that is None, the default for a mixture of `species`."""
    return ReferenceMechanism(select_reference(species) if source is None else source)


def list_initial_species(histories: Sequence[History]) -> list[Species]:
    """Return the species in the first frame of any of `histories`."""
    trackers = (history.species_tracker for history in histories)
    return list({m.name: t.species[m.name] for t in trackers for m in t.initial_molecules}.values())
