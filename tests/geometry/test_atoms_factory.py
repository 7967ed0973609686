"""Fast construction of `Atoms`."""

from ase.build import molecule

from firedamp.geometry.atoms_factory import create_atoms_unchecked


def test_unchecked_atoms_are_complete_and_share_no_state():
    water = molecule("H2O")
    first, second = (
        create_atoms_unchecked(water.numbers.copy(), water.positions.copy()) for _ in range(2)
    )
    assert first == water and vars(first).keys() == vars(water).keys()
    first.cell, first.pbc, first.info["key"] = [9, 9, 9], True, 1
    first.constraints.append(None)
    assert second == water and not (second.info or second.constraints)
