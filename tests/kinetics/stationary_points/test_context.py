"""The identity of a surface in the cache."""

from firedamp.kinetics.stationary_points.context import TheoryContext

CALCULATOR_SOURCE = """
from pathlib import Path
from ase.calculators.morse import MorsePotential

def create():
    return MorsePotential(epsilon=float(Path(__file__).with_name("weights.txt").read_text()))
"""


def test_new_weights_of_a_calculator_change_its_cache_key(tmp_path):
    (tmp_path / "morse.py").write_text(CALCULATOR_SOURCE)

    def get_identity(weights):
        (tmp_path / "weights.txt").write_text(weights)
        return TheoryContext(calculator=f"{tmp_path / 'morse.py'}:create").surface.identity

    assert get_identity("1.0") == get_identity("1.0") != get_identity("1.1")
