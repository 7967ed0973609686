"""Single-point energies, against PySCF's own DFT and against exact or measured energies."""

import pytest
from ase import Atoms, units
from ase.build import molecule

from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.utils.errors import CalculationError

dft = pytest.importorskip("pyscf.dft")

from firedamp.kinetics.stationary_points.coupled_cluster import (  # noqa: E402
    compute_coupled_cluster_energy,
)
from firedamp.kinetics.stationary_points.density_functional import (  # noqa: E402
    BASIS,
    compute_dft_energy,
)
from firedamp.labelling.molecule import build_molecule  # noqa: E402

KCAL = units.kcal / units.mol


def create_hydrogen_chain(count, spacing):
    return Atoms(f"H{count}", [[0, 0, spacing * index] for index in range(count)])


def test_dft_energy_matches_pyscf():
    point = TheoryContext(level="dft").get_species("[H][H]")
    solver = dft.RKS(build_molecule(point.atoms, BASIS, cartesian=False), xc="MN15")
    assert point.level == "dft"
    assert point.energy == pytest.approx(solver.kernel() * units.Hartree, abs=2e-3)


@pytest.mark.long
def test_dft_energy_has_the_requested_or_the_lowest_spin():
    solver = dft.UKS(build_molecule(molecule("O2"), BASIS, cartesian=False).set(spin=2), xc="MN15")
    lowest, singlet = (compute_dft_energy(molecule("O2"), spin) for spin in (None, 1))
    assert lowest == pytest.approx(solver.kernel() * units.Hartree, abs=2e-3)
    assert 0.3 < singlet - lowest < 1.0  # with broken symmetry, about half of 0.98 eV


@pytest.mark.long
def test_coupled_cluster_gives_the_exact_barrier_of_hydrogen_exchange():
    atom, diatomic, saddle = (
        compute_coupled_cluster_energy(create_hydrogen_chain(count, spacing), None) / KCAL
        for count, spacing in ((1, 0), (2, 0.7414), (3, 0.9297))
    )
    assert saddle - diatomic - atom == pytest.approx(9.61, abs=0.2)
    assert 2 * atom - diatomic == pytest.approx(109.5, abs=0.8)


@pytest.mark.long
def test_coupled_cluster_refuses_a_breaking_bond():
    with pytest.raises(CalculationError, match="multireference"):
        compute_coupled_cluster_energy(create_hydrogen_chain(2, 2.2), 1)
