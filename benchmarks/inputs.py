"""Inputs of any size for `commands.py`. Each is written once, on first use."""

import lzma
from functools import wraps
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import firedamp
from firedamp.analysis.bond_history import History
from firedamp.analysis.frame_sampler import FrameSampler
from firedamp.analysis.history_io import save_histories
from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.chemistry.trajectory_bonds import detect_bonds
from firedamp.simulation.history_sources import ANALYSIS_FILE

LABELS = Path(__file__).parents[1] / "data" / "labels" / "classes.extxyz.xz"
FUEL = "ethanol + 3 O2"
_MAX_MOLECULE_SIZE = 9  # atoms, in the synthetic history


def build_test_box(atom_count: int, density: float = 0.25, mixture: str = FUEL):
    return build_box(make_mixture(mixture, atoms=atom_count), density, np.random.default_rng(0))


def _cache_on_disk(suffix: str = ""):
    """Turn `write(path, *sizes)` into `get_path(*sizes)`, which writes only a missing file."""

    def decorate(write):
        @wraps(write)
        def get_path(*sizes: object) -> Path:
            path = Path("-".join(map(str, [write.__name__.split("_")[1], *sizes])) + suffix)
            if not path.exists():
                write(path, *sizes)
            return path

        return get_path

    return decorate


@_cache_on_disk(".extxyz")
def get_labels_path(path: Path, frame_count: int) -> None:
    """The shipped model's labels, repeated to `frame_count` frames."""
    lines, frame_texts = iter(lzma.decompress(LABELS.read_bytes()).splitlines(keepends=True)), []
    for count in lines:
        frame_texts.append(b"".join([count, *islice(lines, int(count) + 1)]))
    path.write_bytes(b"".join(islice(cycle(frame_texts), frame_count)))


@_cache_on_disk()
def get_deepmd_path(path: Path, frame_count: int) -> None:
    firedamp.convert(get_labels_path(frame_count), path)


@_cache_on_disk()
def get_run_path(path: Path, atom_count: int, frame_count: int) -> None:
    options = {"temperature": 4500, "save_every": "2fs", "time": f"{2 * frame_count}fs"}
    firedamp.burn(FUEL, atoms=atom_count, out=path, **options)


@_cache_on_disk(".lammpstrj")
def get_dump_path(path: Path, atom_count: int, frame_count: int) -> None:
    firedamp.convert(get_run_path(atom_count, frame_count), path)


@_cache_on_disk()
def get_history_path(
    path: Path, atom_count: int, change_count: int, temperature: int = 3000
) -> None:
    """A nanosecond in which bonds break and form at random, which gives many species."""
    start, rng = build_test_box(atom_count), np.random.default_rng(temperature)
    initial_bonds, numbers = detect_bonds(start), start.numbers.tolist()
    partners = [set() for _ in numbers]
    for a, b in initial_bonds.tolist():
        partners[a].add(b)
        partners[b].add(a)

    def find_molecule(atom: int) -> set[int]:
        atom_indices = {atom}
        while (
            expanded := atom_indices.union(*(partners[index] for index in atom_indices))
        ) != atom_indices:
            atom_indices = expanded
        return atom_indices

    rows, time_indices = [], np.arange(0, 1_000_001, 100)
    for time_index in np.linspace(1, time_indices[-1], change_count, dtype=int).tolist():
        while True:
            a, b = sorted(rng.choice(len(numbers), 2, replace=False).tolist())
            if partners[a] and rng.random() < 0.1:
                a, b = sorted([a, rng.choice(sorted(partners[a])).item()])
                break
            has_free_valence = all(len(partners[k]) < VALENCES[numbers[k]] for k in (a, b))
            if (
                has_free_valence
                and b not in find_molecule(a)
                and len(find_molecule(a) | find_molecule(b)) <= _MAX_MOLECULE_SIZE
            ):
                break
        rows.append([time_index, a, b, b not in partners[a]])
        partners[a] ^= {b}
        partners[b] ^= {a}
    history = History(
        name=path.name,
        numbers=start.numbers,
        ids=np.arange(len(start)),
        time_unit_fs=1.0,
        has_time=True,
        lifetime=50,
        spacing_fs=2.0,
        time_indices=time_indices,
        steps=time_indices,
        volume=np.full(len(time_indices), start.cell.volume),
        temperature=np.full(len(time_indices), float(temperature)),
        initial_bonds=initial_bonds,
        changes=np.array(rows),
        frame_sampler=FrameSampler(start.numbers, 1.0),
    )
    path.mkdir()
    save_histories(path / ANALYSIS_FILE, [history])
