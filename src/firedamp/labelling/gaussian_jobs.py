"""Labels from Gaussian 16."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from ase import Atoms

from firedamp.chemistry.fragments import assign_rule_spins, find_fragments
from firedamp.chemistry.graphs import compute_short_hash
from firedamp.io.gaussian import format_gaussian_input, read_gaussian_labels
from firedamp.labelling.methods import (
    DEFAULT_DFT,
    DensityFunctional,
    LabellingMethod,
    MethodOptions,
    SinglePointResult,
    check_level_names,
)
from firedamp.utils.atomic_io import write_text
from firedamp.utils.errors import CalculationError, InputError
from firedamp.utils.optional_dependencies import require_extra


@dataclass(frozen=True)
class GaussianMethod(DensityFunctional):
    """Keeps its files in `job_directory`, so that jobs can also be run elsewhere and read later."""

    job_directory: Path

    @classmethod
    def from_options(cls, options: MethodOptions) -> Self:
        check_level_names(options)
        if options.spin == "lowest":  # the spin search runs in PySCF
            require_extra("quantum", "DFT", "pyscf")
        return cls(options.functional, options.basis, options.spin, options.job_directory.resolve())

    def check_cluster(self, cluster: Atoms) -> None:
        if self.spin == "lowest":
            DEFAULT_DFT.check_cluster(cluster)
        LabellingMethod.check_cluster(self, cluster)

    def compute_label(self, cluster: Atoms, name: str) -> SinglePointResult:
        # The name includes the level, so that a log of another level is never read.
        name += "-" + compute_short_hash(self.level.lower())
        input_path = self.job_directory / f"{name}.gjf"
        log_path = self.job_directory / f"{name}.log"
        if not input_path.exists():
            self.job_directory.mkdir(exist_ok=True)
            level, searches_spin = f"{self.functional}/{self.basis}", self.spin == "lowest"
            spins = _find_fragment_spins(cluster) if searches_spin else assign_rule_spins(cluster)
            write_text(
                input_path, format_gaussian_input(name, cluster, level, spins, relax=searches_spin)
            )
        if shutil.which("g16") and not _has_valid_result(log_path):
            subprocess.run(
                ["g16", input_path.name], cwd=self.job_directory, capture_output=True, check=False
            )
            (self.job_directory / f"{name}.chk").unlink(missing_ok=True)
        if not log_path.exists():
            raise CalculationError(
                f"It has no log. Run g16 on the inputs in {self.job_directory}, "
                "then repeat this command."
            )
        frame = read_gaussian_labels(log_path)[-1]
        if len(frame) != len(cluster) or abs(frame.positions - cluster.positions).max() > 1e-4:
            raise CalculationError(f"{log_path} is of another geometry.")
        spin = {key: frame.info[key] for key in ("multiplicity", "S2")}
        return SinglePointResult(frame.info["energy"], frame.arrays["forces"], spin)


def _has_valid_result(log_path: Path) -> bool:
    try:
        return bool(read_gaussian_labels(log_path))
    except (InputError, FileNotFoundError):
        return False


def _find_fragment_spins(cluster: Atoms) -> dict[tuple[int, ...], int]:
    """Return each fragment's spin in the lowest state, by the fragment's atom indices.

    If the rounded spins do not sum to the total, the whole cluster is one fragment.
    """
    state = DEFAULT_DFT.solve_scf(cluster)
    alpha, beta = state.compute_densities()
    atom_spins = np.bincount(state.system.function_atoms, (alpha - beta).diagonal())
    spins = {}
    for atoms in find_fragments(cluster):
        parity = int(cluster.numbers[list(atoms)].sum()) % 2
        spins[atoms] = 2 * round((atom_spins[list(atoms)].sum() - parity) / 2) + parity
    total_spin = round(atom_spins.sum())
    return spins if sum(spins.values()) == total_spin else {tuple(range(len(cluster))): total_spin}
