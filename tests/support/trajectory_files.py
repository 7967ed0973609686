"""Text trajectories of one CH4 + O2 system, in each format and dialect."""

import numpy as np
from ase.data import atomic_masses, chemical_symbols

NUMBERS = np.array([6, 1, 1, 1, 1, 8, 8])
TYPES = np.array([1, 2, 2, 2, 2, 3, 3])
ORTHORHOMBIC_CELL = np.diag([9.0, 10.0, 11.0])
TRICLINIC_CELL = np.array([[9.0, 0, 0], [-2, 10, 0], [1.5, -3, 11]])
BOND_ORDERS = [{4: 0.9, 1: 0.95, 3: 0.9, 2: 0.4}, {0: 0.95}, {0: 0.4}, {0: 0.9}, {0: 0.9}]
BOND_ORDERS += [{6: 1.5}, {5: 1.5}]


def make_positions(step):
    return np.random.default_rng(step).uniform(0.1, 8.9, (7, 3)).round(5)


def format_dump(
    steps=(0, 10, 20),
    names="id type x y z",
    cell=ORTHORHOMBIC_CELL,
    origin=(0, 0, 0),
    *,
    shift=0,
    shuffle=False,
    **overrides,
):
    """Return a dump. `shift` is added to each written step, and `overrides` replaces columns."""
    text = ""
    (x, _, _), (xy, y, _), (xz, yz, z) = cell
    low = np.add(origin, [min(0, xy, xz, xy + xz), min(0, yz), 0])
    high = np.add(origin, [x + max(0, xy, xz, xy + xz), y + max(0, yz), z])
    bounds = np.column_stack([low, high, [xy, xz, yz]] if xy else [low, high])
    for step in steps:
        values = {"id": np.arange(1, 8), "type": TYPES, "mass": atomic_masses[NUMBERS]}
        values |= {"element": [chemical_symbols[z] for z in NUMBERS], "q": ["-nan"] * 7}
        for style in "", "u", "s", "su":
            columns = (
                make_positions(step) @ np.linalg.inv(cell)
                if "s" in style
                else make_positions(step) + origin
            )
            values |= {axis + style: column for axis, column in zip("xyz", columns.T, strict=True)}
        values |= overrides
        text += f"ITEM: TIMESTEP\n{step + shift}\nITEM: NUMBER OF ATOMS\n7\n"
        text += f"ITEM: BOX BOUNDS {'xy xz yz ' * bool(xy)}pp pp pp\n" + format_rows(bounds)
        rows = np.random.default_rng(step).permutation(7) if shuffle else range(7)
        text += f"ITEM: ATOMS {names}\n"
        text += format_rows([values[name][row] for name in names.split()] for row in rows)
    return text


def format_xyz(steps=(0, 10, 20), comment="", labels="CHHHHOO"):
    frames = (zip(labels, *make_positions(step).T, strict=True) for step in steps)
    comments = (comment.format(step=step, time=step / 4) for step in steps)
    return "".join(f"7\n{c}\n{format_rows(rows)}" for c, rows in zip(comments, frames, strict=True))


def format_bonds_file(steps=(0, 10, 20), ids=range(1, 8), partners=BOND_ORDERS):
    text = ""
    for step in steps:
        text += f"# Timestep {step}\n#\n# Number of particles 7\n#\n"
        text += "# Max number of bonds per atom 4 with coarse bond order cutoff 0.300\n"
        text += "# Particle connection table and bond orders\n"
        text += "# id type nb id_1...id_nb mol bo_1...bo_nb abo nlp q\n"
        for atom in np.random.default_rng(step).permutation(7):
            partner_orders = partners[atom]
            start = (
                ids[atom],
                TYPES[atom],
                len(partner_orders),
                *(ids[other] for other in partner_orders),
            )
            text += format_rows([["", *start, 0, *partner_orders.values(), 1.0, 0.0, -0.1]])
        text += "# \n"
    return text


def format_rows(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def assert_frames_match(frames, steps=(0, 10, 20), cell=None):
    assert len(frames) == len(steps)
    for frame, step in zip(frames, steps, strict=True):
        np.testing.assert_array_equal(frame.numbers, NUMBERS)
        np.testing.assert_allclose(frame.positions, make_positions(step), atol=1e-6)
        assert frame.positions.flags.c_contiguous and frame.positions.dtype == np.float64
        if cell is not None:
            np.testing.assert_allclose(frame.cell, cell, atol=1e-9)
            assert frame.pbc.all()
