"""LAMMPS dumps of eight H2 molecules that dissociate in known frames."""

import firedamp

BREAK_FRAMES, OTHER_BREAK_FRAMES = {0: 10, 1: 20, 2: 30, 3: 40}, {7: 12, 6: 22, 5: 32, 4: 42}


def write_dump(path, frames, first_step=0, stride=100):
    """Each frame is a list of element, x, y, z."""
    with path.open("w") as file:
        for index, rows in enumerate(frames):
            file.write(f"ITEM: TIMESTEP\n{first_step + stride * index}\n")
            file.write(f"ITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS pp pp pp\n")
            file.write("0 60\n" * 3 + "ITEM: ATOMS id element x y z\n")
            file.writelines(f"{n} {' '.join(map(str, row))}\n" for n, row in enumerate(rows, 1))
    return path


def generate_hydrogen_frames(break_frames, frame_count=61):
    for frame in range(frame_count):
        # Atoms that separate at another time end at another distance, as in any two real runs.
        lengths = (
            4 + break_frames[m] / 100 if frame >= break_frames.get(m, frame_count) else 0.74
            for m in range(8)
        )
        atoms = [("H", x, 6 * m, 0) for m, length in enumerate(lengths) for x in (0, length)]
        yield [*atoms, ("O", 0, 0, 9), ("O", 1.2, 0, 9)]


def run_analyze(*sources, out, **options):
    options = {"timestep": "0.1fs", "temperature": 3000, "threads": 1} | options
    return firedamp.analyze(list(sources), out=out, **options)
