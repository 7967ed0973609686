"""Rate constants through wells, on the shipped model."""

import cantera as ct
import numpy as np
import pytest

from firedamp.kinetics.master_equation.barrierless import compute_barrierless_rate
from firedamp.kinetics.master_equation.channels import Well
from firedamp.kinetics.master_equation.energy_transfer import select_measured_collider
from firedamp.kinetics.master_equation.fissions import list_fissions
from firedamp.kinetics.master_equation.fits import compute_concentrations
from firedamp.kinetics.master_equation.well_rates import compute_well_rate
from firedamp.kinetics.rate_theory.results import NoPathError
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.trajectories.pair_rates import count_cached_products
from firedamp.utils.errors import InputError

TEMPERATURES, PRESSURES = np.array([1000.0, 2000.0]), np.array([0.5, 20.0])
CONDITIONS = TEMPERATURES, PRESSURES, "N#N"


@pytest.fixture(scope="module")
def context():
    return TheoryContext()


def compute_gri_rates(reactants, products):
    """Return the bimolecular k [temperature, pressure] of GRI-Mech in N2, in cm³/(mol s)."""
    gas, rates = ct.Solution("gri30.yaml"), np.zeros((len(TEMPERATURES), len(PRESSURES)))
    for row, column in np.ndindex(rates.shape):
        gas.TPX = (
            TEMPERATURES[row],
            1e5 * PRESSURES[column],
            dict.fromkeys(reactants, 1e-9) | {"N2": 1},
        )
        product_rate = gas.creation_rates[gas.species_index(products[0])]
        concentrations = gas.concentrations[[gas.species_index(name) for name in reactants]]
        rates[row, column] = 1e3 * product_rate / concentrations.prod()
    return rates


def test_atoms_recombine_at_third_order_and_dissociate_by_detailed_balance():
    """The rate depends on the tail of the H2 curve, so this uses the model that is not refitted."""
    context, atoms = TheoryContext("cho"), ["[H]", "[H]"]
    forward = compute_barrierless_rate(context, atoms, ["[H][H]"], *CONDITIONS)
    third_order = forward.rate_constants / compute_concentrations(TEMPERATURES, PRESSURES)
    assert third_order[:, 0] == pytest.approx(forward.low_pressure_limit, rel=0.01)
    assert np.abs(np.log(third_order / (1e18 / TEMPERATURES[:, None]))).max() < np.log(4)
    assert forward.efficiencies["O"] > forward.efficiencies["N#N"] > forward.efficiencies["[Ar]"]
    reverse = compute_well_rate(context, "[H][H]", ["[H][H]"], atoms, *CONDITIONS)
    well = Well(context.get_species("[H][H]"), TEMPERATURES, 0.0)
    constants = well.compute_equilibrium_constants([context.get_species("[H]")] * 2)
    assert (forward.rate_constants / reverse.rate_constants)[:, 1] == pytest.approx(constants)


def test_each_distinct_fission_is_listed_with_a_larger_moment(context):
    point = context.get_minimum("CO")
    fissions = list_fissions(point)
    assert set(fissions) == {("[CH3]", "[OH]"), ("C[O]", "[H]"), ("[CH2]O", "[H]")}
    assert all(moments.max() > point.moments_of_inertia.max() for moments in fissions.values())


@pytest.mark.parametrize(
    ("species", "collider", "elements", "expected"),
    [
        ("O", "O=O", {"H", "O", "N", "Ar"}, "N#N"),
        ("O", "[He]", {"H", "O", "N", "Ar"}, "[Ar]"),
        ("O", "N#N", {"H", "O", "Ar"}, "[Ar]"),
        ("O", "N#N", {"H", "O"}, None),
        ("O[O]", "O", {"H", "O", "N", "Ar"}, None),
        ("OO", "N#N", {"H", "O", "N", "Ar"}, "[Ar]"),
        ("C", "N#N", {"C", "H", "N", "Ar"}, None),
    ],
)
def test_energy_transfer_is_measured_in_a_similar_collider(species, collider, elements, expected):
    assert select_measured_collider(species, collider, elements) == expected


@pytest.mark.parametrize("products", [["[H]", "O=O"], ["O[O]"]])
def test_temperature_far_from_the_trajectories_is_rejected_before_they_run(context, products):
    with pytest.raises(InputError, match=r"`temperature` must be from 500 to 4500 K.* not 300 K"):
        compute_barrierless_rate(context, ["[O]", "[OH]"], products, [300.0], PRESSURES, "N#N")
    assert count_cached_products(context, ["[OH]", "[O]"]) is None


@pytest.mark.long
def test_chain_branching_step_agrees_with_gri_mech(context):
    table = compute_barrierless_rate(context, ["[OH]", "[O]"], ["O=O", "[H]"], *CONDITIONS)
    ratios = table.rate_constants / compute_gri_rates(["O", "OH"], ["O2"])
    assert np.abs(np.log(ratios)).max() < np.log(2)
    assert count_cached_products(context, ["[O]", "[OH]"]).most_common(1)[0][0] == ("O=O", "[H]")


@pytest.mark.long
def test_hydroperoxyl_forms_near_its_low_pressure_limit_and_fastest_in_water(context):
    table = compute_barrierless_rate(context, ["[H]", "O=O"], ["O[O]"], *CONDITIONS)
    ratios = table.rate_constants / compute_gri_rates(["H", "O2"], ["HO2"])
    assert np.abs(np.log(ratios)).max() < np.log(3)
    assert 6 < table.efficiencies["O"] < 25
    reverse = compute_well_rate(context, "O[O]", ["O[O]"], ["O=O", "[H]"], *CONDITIONS)
    assert reverse.rate_constants / reverse.high_pressure_limit[:, None] == pytest.approx(
        table.rate_constants / table.high_pressure_limit[:, None]
    )


@pytest.mark.long
def test_step_that_no_trajectory_takes_has_no_rate(context):
    with pytest.raises(NoPathError, match=r"None of \d+ close collisions of .* gives"):
        compute_barrierless_rate(context, ["[H]", "O=O"], ["[O]", "[O]", "[H]"], *CONDITIONS)
