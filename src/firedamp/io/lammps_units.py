"""The unit styles of LAMMPS that have a physical scale."""

from typing import NamedTuple

from ase.units import Bohr, kg

NO_LENGTH_SCALE = "names units that have no length in Å. Use `real` or `metal`."


class UnitStyle(NamedTuple):
    """The size of one unit: `length` in Å, `time` in fs (None if unknown), `mass` in amu."""

    length: float
    time: float | None
    mass: float


# `real` and `metal` share their lengths and masses, so those are assumed where none are stated.
DEFAULT_UNITS = UnitStyle(1.0, None, 1.0)
UNIT_STYLES = {
    b"real": UnitStyle(1.0, 1.0, 1.0),
    b"metal": UnitStyle(1.0, 1e3, 1.0),
    b"electron": UnitStyle(Bohr, 1.0, 1.0),
    b"nano": UnitStyle(10.0, 1e6, 1e-21 * kg),
    b"micro": UnitStyle(1e4, 1e9, 1e-15 * kg),
    b"cgs": UnitStyle(1e8, 1e15, 1e-3 * kg),
    b"si": UnitStyle(1e10, 1e15, kg),
}
