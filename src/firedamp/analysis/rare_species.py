"""Selection of the species that get no column in species.csv, which would grow quadratically.

Nearly every event of a large molecule makes a new species, and each would add a column.
"""

from collections.abc import Mapping

from firedamp.analysis.populations import Populations
from firedamp.chemistry.species import Species

_LARGE_MOLECULE_ATOMS = 30
_MAX_LARGE_COLUMNS, _MAX_FORMED_COLUMNS = 100, 2000


def select_rare_species(
    populations: Populations, species: Mapping[str, Species], run_count: int
) -> list[str]:
    """Return the names of the rare species in the `populations` of `run_count` pooled runs."""
    formed = [name for name in populations.names if not populations.initial[name]]
    large = [
        name
        for name in formed
        if species[name].composition.total() >= _LARGE_MOLECULE_ATOMS
        and populations.steps[name][1].max() <= run_count
    ]
    rare = set(large) if len(large) > _MAX_LARGE_COLUMNS else set()
    rare.update([name for name in formed if name not in rare][_MAX_FORMED_COLUMNS:])
    return [name for name in formed if name in rare]
