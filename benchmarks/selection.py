"""`firedamp select` against MDDatasetBuilder, and its memory at the paper's scale.

Both whole commands run on one thread, on 200 frames of the paper's box, half burnt, with a cut-off
of 3.5 Å and 100 clusters for each class. `--paper` streams those frames 125 times instead, which
makes the paper's 22.5 million candidates, at its 5 Å and 10,000 for each class.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import ase.io
from process_timing import measure_command, measure_firedamp

import firedamp
from firedamp.io.trajectories import Trajectory

FRAME_COUNT, ELEMENTS = 200, ["C", "H", "O"]


def write_dump(directory: Path) -> None:
    options = {"temperature": 4000, "time": "30ps", "save_every": "100fs", "threads": 1}
    firedamp.burn(out=directory / "run", **options)
    with (directory / "run.dump").open("w") as file:
        for frame in list(Trajectory([directory / "run"]))[-FRAME_COUNT:]:
            atoms = frame.to_atoms()
            atoms.wrap()
            file.write(f"ITEM: TIMESTEP\n{frame.step}\nITEM: NUMBER OF ATOMS\n{len(atoms)}\n")
            file.write("ITEM: BOX BOUNDS pp pp pp\n" + 3 * f"0 {atoms.cell[0, 0]}\n")
            file.write("ITEM: ATOMS id type x y z\n")
            for atom in atoms:
                atom_type = ELEMENTS.index(atom.symbol) + 1
                file.write(f"{atom.index + 1} {atom_type} {atom.x:.5f} {atom.y:.5f} {atom.z:.5f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default="datasetbuilder", help="MDDatasetBuilder's command")
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--directory", type=Path, help="caches the dump")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch_directory = Path(name)
        input_directory = (options.directory or scratch_directory).resolve()
        dump = input_directory / "run.dump"
        if not dump.exists():
            write_dump(input_directory)

        def measure_select(output_name: str, *arguments: object):
            elements = "--elements", ",".join(ELEMENTS)
            usage = measure_firedamp(
                "select", *arguments, *elements, "--out", output_name, directory=scratch_directory
            )
            return usage, sum(1 for _ in ase.io.iread(scratch_directory / output_name))

        if options.paper:
            settings = "--cutoff", 5, "--per-class", 10_000, "--max-atoms", 40
            print("{}, {:,} clusters".format(*measure_select("out.xyz", *[dump] * 125, *settings)))
            return
        runs = [measure_select(f"{k}.xyz", dump, "--max-atoms", 100) for k in range(4)][1:]
        seconds = median(usage.seconds for usage, _ in runs)
        print(f"firedamp: {seconds:.2f} s, {runs[0][0].megabytes:.0f} MB, {runs[0][1]} clusters")
        settings = "-a", *ELEMENTS, "-c", 3.5, "-s", 100, "-np", 1
        peer_usage = measure_command(
            options.peer, "-d", dump, *settings, directory=scratch_directory
        )
        cluster_count = len(list(scratch_directory.glob("dataset_md/*/*.xyz")))
        print(
            f"MDDatasetBuilder: {peer_usage.seconds:.0f} s, "
            f"{peer_usage.megabytes:.0f} MB, {cluster_count} clusters"
        )
        print(f"Ratio: {peer_usage.seconds / seconds:.0f}")


if __name__ == "__main__":
    main()
