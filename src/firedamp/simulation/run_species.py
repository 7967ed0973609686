"""The molecules of a stored run. Unlike `history_loader`, this does not import the MD engine."""

from pathlib import Path

import numpy as np

from firedamp.analysis.events import SpeciesTracker
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.isotopes import get_isotopes
from firedamp.io.segments import CHECKPOINT_FILE, CHECKPOINT_VERSION, get_history_path
from firedamp.md.config import MDConfig
from firedamp.utils.atomic_io import load_archive, report_corruption


def load_run_species(directory: Path) -> tuple[SpeciesTracker, bool]:
    """Return the events up to the checkpoint in `directory`, and whether the run was biased."""
    path = directory / CHECKPOINT_FILE
    header, arrays = load_archive(path, "checkpoint", CHECKPOINT_VERSION)
    with report_corruption(path, "checkpoint"):
        config = MDConfig.model_validate(header["settings"], extra="ignore")
        numbers, lifetime = arrays["numbers"], config.count_steps(DEFAULT_CRITERIA.lifetime)
        isotopes = get_isotopes(numbers, arrays["masses"])
        tracker = SpeciesTracker(numbers, arrays["first_bonds"], lifetime, isotopes)
        history_paths = [get_history_path(directory, index) for index in range(header["segments"])]
    changes = []
    for path in history_paths:
        with report_corruption(path, "history"):
            changes.append(load_archive(path, "history", CHECKPOINT_VERSION)[1]["bond_changes"])
    tracker.apply_changes(np.concatenate(changes))
    tracker.finalize_events()
    return tracker, config.hyperdynamics
