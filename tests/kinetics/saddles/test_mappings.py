import numpy as np
import pytest

from firedamp.kinetics.saddles.mappings import (
    AtomMapping,
    compute_graph_key,
    enumerate_mappings,
    join_molecules,
    sort_bonds,
)

# Reactants, products, the fewest bond changes, and the distinct channels that have that many.
REACTIONS = [
    ("CCCCCCC [OH]", "CCC[CH]CCC O", 2, 1),
    ("CCCCCC[CH2]", "CCCC[CH]CC", 2, 2),  # a 1,3 and a 1,5 shift
    ("CCC[CH2]", "CC[CH]C", 2, 2),  # a 1,2 and a 1,3 shift
    ("CCO[O]", "C=C O[O]", 3, 2),  # a five- and a four-membered ring
    ("C=CC=C C=C", "C1=CCCCC1", 2, 1),
    ("[CH3] O=O", "C=O [OH]", 4, 1),
    ("[H] [H]", "[H][H]", 1, 1),
    ("c1ccccc1 [H]", "[c]1ccccc1 [H][H]", 2, 1),
    ("N [O]", "[NH2] [OH]", 2, 1),
]


@pytest.mark.parametrize(("reactants", "products", "change_count", "channel_count"), REACTIONS)
def test_each_distinct_channel_is_listed_once(reactants, products, change_count, channel_count):
    mappings = next(enumerate_mappings(reactants.split(), products.split()))
    reverse = next(enumerate_mappings(products.split(), reactants.split()))
    assert [len(mapping.reacting_bonds) for mapping in mappings] == [change_count] * channel_count
    assert {mapping.key for mapping in mappings} == {mapping.reverse().key for mapping in reverse}
    expected = join_molecules(products.split())
    for mapping in mappings:
        actual_key = compute_graph_key(mapping.numbers, mapping.product_bonds)
        assert actual_key == compute_graph_key(expected.numbers, expected.bonds)


@pytest.mark.parametrize(("reactants", "products"), [reaction[:2] for reaction in REACTIONS])
def test_key_does_not_depend_on_the_order_of_atoms(reactants, products):
    mapping = next(enumerate_mappings(reactants.split(), products.split()))[0]
    order = np.random.default_rng(1).permutation(len(mapping.numbers))
    numbers = tuple(np.array(mapping.numbers)[np.argsort(order)].tolist())
    sides = mapping.reactant_bonds, mapping.product_bonds
    permuted = AtomMapping(numbers, *(sort_bonds(order[list(b)] for b in side) for side in sides))
    assert permuted.key == mapping.key == AtomMapping.from_key(mapping.key).key


def test_global_reaction_has_no_mapping():
    assert list(enumerate_mappings(["C", "O=O"], ["O=C=O", "[H][H]", "[H][H]"])) == []
