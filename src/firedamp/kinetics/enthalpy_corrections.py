"""Bond corrections, which turn a computed enthalpy into an enthalpy of formation. In kJ/mol."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rdkit import Chem

from firedamp.chemistry.graphs import build_lewis_structure
from firedamp.chemistry.species import Species

CORRECTIONS_FILE = Path(__file__).with_name("enthalpy_corrections.json")

# The standard deviation of each category's coefficients before any data, of the error of any
# species, and of the error per eV/Å of model deviation. The fit adjusts each by a few e-folds.
_INITIAL_SCALES = {"bond": 4.0, "radical": 4.0, "angle": 2.0, "ring": 8.0, "aromatic": 8.0}
_INITIAL_BASE_ERROR, _INITIAL_ERROR_SLOPE = 4.0, 30.0
_ELEMENT_SCALE = 300.0  # around the least-squares fit of the elements alone


class EnthalpySample(NamedTuple):
    """A species with a known enthalpy of formation."""

    species: Species
    correction: float  # that enthalpy minus the computed one, at 298 K
    deviation: float  # eV/Å; the model deviation at its minimum


class EnthalpyCorrections(NamedTuple):
    """A linear model of the correction of one surface and level of theory.

    Attributes:
        coefficients: By the names of `count_features`. A feature that is absent adds nothing.
        base_error: The standard error of a species on which the committee agrees.
        error_slope: The further error per eV/Å of model deviation, which adds in quadrature.
    """

    coefficients: dict[str, float]
    base_error: float
    error_slope: float = 0.0

    def covers_elements(self, species: Species) -> bool:
        """Return whether the fit included every element of `species`."""
        return all(f"element {symbol}" in self.coefficients for symbol in species.composition)

    def compute_correction(self, species: Species) -> float:
        """Return what to add to the computed enthalpy of `species`."""
        return sum(
            self.coefficients.get(name, 0) * n for name, n in count_features(species).items()
        )

    def estimate_error(self, deviation: float) -> float:
        """Return the standard error of a species with the model `deviation` in eV/Å."""
        return float(np.hypot(self.base_error, self.error_slope * deviation))


def count_features(species: Species) -> Counter[str]:
    """Count the atoms, bonds, heavy-atom angles, rings and free valences of the Lewis structure."""
    molecule, features = build_lewis_structure(species.key), Counter[str]()
    for atom in molecule.GetAtoms():
        features[f"element {atom.GetSymbol()}"] += 1
        features[f"radical {atom.GetSymbol()}"] += atom.GetNumRadicalElectrons()
        heavy = sorted(a.GetSymbol() for a in atom.GetNeighbors() if a.GetAtomicNum() > 1)
        features.update(f"angle {a} {atom.GetSymbol()} {b}" for a, b in combinations(heavy, 2))
    for bond in molecule.GetBonds():
        first, second = sorted([bond.GetBeginAtom().GetSymbol(), bond.GetEndAtom().GetSymbol()])
        features[f"bond {first} {second} {bond.GetBondTypeAsDouble():g}"] += 1
    for ring in Chem.GetSSSR(molecule):
        is_aromatic = len(ring) == 6 and all(
            molecule.GetAtomWithIdx(a).GetDegree() < 4 for a in ring
        )
        features["aromatic ring" if is_aromatic else f"ring {len(ring)}"] += 1
    return +features


def fit_corrections(
    samples: Sequence[EnthalpySample], base: EnthalpyCorrections | None = None
) -> EnthalpyCorrections:
    """Fit by Bayesian ridge regression, with the scales that make `samples` most probable.

    The coefficients of `base` are kept, and only those of other features are fitted.
    """
    from scipy.optimize import minimize  # slow to import, and `burn` needs only the features

    base = base or EnthalpyCorrections({}, 0.0)
    features = [count_features(sample.species) for sample in samples]
    names = sorted(set().union(*features) - base.coefficients.keys())
    design = np.array([[counts[name] for name in names] for counts in features], float)
    categories = [name.split()[0] for name in names]
    # Total energies are far too large for a prior, so the elements are fitted first.
    targets = np.array([s.correction - base.compute_correction(s.species) for s in samples])
    offsets = np.linalg.lstsq(design * np.equal(categories, "element"), targets)[0]
    residuals, deviations = targets - design @ offsets, np.array([s.deviation for s in samples])
    initial = np.array([*_INITIAL_SCALES.values(), _INITIAL_BASE_ERROR, _INITIAL_ERROR_SLOPE])

    def compute_variances(log_factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the prior variances [feature] and the covariance [sample, sample]."""
        *scales, base_error, error_slope = initial * np.exp(log_factors)
        by_category = dict(zip(_INITIAL_SCALES, scales, strict=True), element=_ELEMENT_SCALE)
        variances = np.array([by_category[category] for category in categories]) ** 2
        noise = np.diag(base_error**2 + (error_slope * deviations) ** 2)
        return variances, design * variances @ design.T + noise

    def compute_loss(log_factors: np.ndarray) -> float:
        covariance = compute_variances(log_factors)[1]
        misfit = residuals @ np.linalg.solve(covariance, residuals)
        return misfit + np.linalg.slogdet(covariance)[1] + log_factors @ log_factors

    log_factors = minimize(compute_loss, np.zeros(len(initial)), method="Powell", tol=1e-3).x
    variances, covariance = compute_variances(log_factors)
    coefficients = offsets + variances * (design.T @ np.linalg.solve(covariance, residuals))
    return EnthalpyCorrections(
        base.coefficients | dict(zip(names, coefficients.round(3).tolist(), strict=True)),
        *(initial * np.exp(log_factors))[-2:].round(2).tolist(),
    )


def get_corrections_key(level: str, surface_identity: str) -> str:
    """Return the key in `CORRECTIONS_FILE`. Single-point energies hardly depend on the surface."""
    return f"model {surface_identity}" if level == "model" else level


@cache
def load_bundled_corrections() -> dict[str, EnthalpyCorrections]:
    """Return the corrections that come with firedamp, by `get_corrections_key`."""
    entries = json.loads(CORRECTIONS_FILE.read_bytes())
    return {key: EnthalpyCorrections(**entry["fit"]) for key, entry in entries.items()}
