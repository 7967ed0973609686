"""Outputs of electronic-structure programs, with the charge and convergence that ASE omits."""

import math
import re
from collections.abc import Iterable, Iterator

from ase import Atoms

from firedamp.io.label_keys import EXCLUSION_KEY, INCOMPLETE, UNCONVERGED

_NUMBER = r"([-+]?\d*\.?\d+(?:[Ee][-+]?\d+)?)"
# By ASE's format name.
_CHARGE_PATTERNS = {
    "abinit-out": rf"^ *(?:cell)?charge\d* +{_NUMBER}",
    "aims-output": rf"Charged system requested: Charge = *{_NUMBER}",
    "castep-castep": rf"net charge of system *: *{_NUMBER}",
    "gamess-us-out": rf"CHARGE OF MOLECULE *= *{_NUMBER}",
    "gpaw-out": rf"^ *Total charge: *{_NUMBER}",
    "nwchem-out": rf"^ *(?:Charge +:|charge +=|total charge:) *{_NUMBER}",
    "orca-output": rf"Total Charge +Charge +\.+ *{_NUMBER}",
}
# These programs can continue after a failed SCF, and ASE's frames do not say in which step it was.
_SCF_FAILURES = {
    "aims-output": "SELF-CONSISTENCY CYCLE DID NOT CONVERGE",
    "castep-castep": "system has not reached the groundstate",
    "gamess-us-out": "SCF IS UNCONVERGED",
    "nwchem-out": "Calculation failed to converge",
}
ANNOTATED_FORMATS = frozenset({*_CHARGE_PATTERNS, "espresso-out"})


def annotate_frames(frames: Iterable[Atoms], format_name: str, text: str) -> Iterator[Atoms]:
    """Yield ASE's `frames` of an output, with what its `text` says of their use as labels.

    Sets `charge`, `converged` and `EXCLUSION_KEY` in `info` where they apply, and `free_energy` in
    the calculator. If any job in the file is charged or unconverged, all its frames are marked so.

    Args:
        frames: The frames that ASE read from the file.
        format_name: ASE's name of the format, one of `ANNOTATED_FORMATS`.
        text: The entire file.
    """
    frames = list(frames)
    charge = next(filter(None, _find_charges(format_name, text)), 0.0)
    has_scf_failure = format_name in _SCF_FAILURES and _SCF_FAILURES[format_name] in text
    has_labels = any(map(_has_label, frames))
    for atoms in frames:
        if charge:
            atoms.info["charge"] = charge
        if has_scf_failure:
            atoms.info["converged"] = False
        if not _has_label(atoms):
            if has_labels:  # such as the last geometry of an optimization or of a killed job
                atoms.info[EXCLUSION_KEY] = INCOMPLETE
        elif math.isnan(atoms.calc.results["energy"]):  # ORCA's "not fully converged"
            atoms.info[EXCLUSION_KEY] = UNCONVERGED
        elif format_name == "gpaw-out":
            _add_gpaw_free_energy(atoms)
        yield atoms


def _has_label(atoms: Atoms) -> bool:
    results = atoms.calc.results if atoms.calc else {}
    return results.get("energy") is not None and results.get("forces") is not None


def _find_charges(format_name: str, text: str) -> Iterator[float]:
    if format_name != "espresso-out":
        yield from map(float, re.findall(_CHARGE_PATTERNS[format_name], text, re.MULTILINE))
        return
    for job in text.split("Program PWSCF")[1:]:
        electrons = re.search(rf"number of electrons *= *{_NUMBER}", job)
        species = re.search(r"atomic species +valence.*\n((?:.*\S.*\n)+)", job)
        sites = re.search(r"(?: +\d+ +\S+ +tau\(.*\n)+", job)
        if electrons and species and sites:
            valences = {row.split()[0]: float(row.split()[1]) for row in species[1].splitlines()}
            valence_count = sum(valences[row.split()[1]] for row in sites[0].splitlines())
            yield round(valence_count - float(electrons[1]), 2)


def _add_gpaw_free_energy(atoms: Atoms) -> None:
    """ASE's `energy` is extrapolated to zero smearing, and may include a dispersion correction."""
    terms = getattr(atoms.calc, "energy_contributions", {})
    extrapolated = terms.get("extrapolated", terms.get("zero kelvin"))
    if "free energy" in terms and extrapolated is not None:
        results = atoms.calc.results
        results["free_energy"] = results["energy"] + terms["free energy"] - extrapolated
