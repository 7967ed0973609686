"""The molecule and the species of each atom, as columns of an exported trajectory."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from firedamp.io.frames import Frame

if TYPE_CHECKING:  # it imports RDKit, which most conversions do not need
    from firedamp.analysis.events import Molecule, SpeciesTracker


class ColumnNames(NamedTuple):
    """The names that OVITO reads as "Molecule Identifier" and "Molecule Type" in one format."""

    molecule: str
    species_name: str


EXTXYZ_COLUMNS = ColumnNames("molecule", "molecule_type")
DUMP_COLUMNS = ColumnNames("mol", "MoleculeType")


class MoleculeColumns:
    """Replays the events of `tracker`, from the run that the frames are from, for `names`.

    Molecules are numbered from 1 as they form, and species from 1 as they first appear.
    """

    def __init__(self, tracker: "SpeciesTracker", names: ColumnNames) -> None:
        self._names = names
        self._pending_events = tracker.events[::-1]
        self._species_names = np.array(list(tracker.species))
        self._species_indices = {name: index for index, name in enumerate(tracker.species)}
        self._values = np.zeros((2, sum(len(m.atoms) for m in tracker.initial_molecules)), int)
        self._molecule_count = 0
        for molecule in tracker.initial_molecules:
            self._add_molecule(molecule)

    def get_columns(self, frame: Frame) -> dict[str, np.ndarray]:
        """Return the columns [atom] of `frame`. Successive frames must have ascending steps."""
        while self._pending_events and self._pending_events[-1].time_index <= (frame.step or 0):
            for molecule in self._pending_events.pop().products:
                self._add_molecule(molecule)
        molecule_numbers, species_indices = self._values
        return {
            self._names.molecule: molecule_numbers.copy(),
            "species_index": species_indices + 1,
            self._names.species_name: self._species_names[species_indices],
        }

    def _add_molecule(self, molecule: "Molecule") -> None:
        self._molecule_count += 1
        values = [[self._molecule_count], [self._species_indices[molecule.name]]]
        self._values[:, list(molecule.atoms)] = values
