"""Selection of clusters from a stream of frames."""

import tracemalloc

import ase.io
import numpy as np
import pytest

import firedamp
from firedamp import InputError
from firedamp.dataset.diversity import (
    SpectrumSet,
    compute_coulomb_spectra,
    pad_clusters,
)
from firedamp.dataset.selection import ClusterSelector, SelectionConfig
from support.common import make_box, run_firedamp


def build_frames(count, mixture="6 CH4 + 10 O2 + 1 CH3OH"):
    frames = [make_box(mixture, seed=seed) for seed in range(count)]
    for seed, frame in enumerate(frames):
        frame.rattle(0.03, seed=seed)
        frame.wrap()
    return frames


def test_reservoir_is_uniform_and_its_memory_is_bounded():
    config = SelectionConfig(cutoff=0, max_atoms=6, per_class=5, per_group=1, method="random")
    selector, frame, peaks = (
        ClusterSelector(config, np.random.default_rng(0)),
        build_frames(1)[0],
        [],
    )
    selector.add_frame(frame)
    tracemalloc.start()
    for _ in range(2):
        for _ in range(200):
            selector.add_frame(frame)
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    (reservoir,) = selector._reservoirs.values()
    assert peaks[1] < 1.2 * peaks[0] and reservoir.candidate_count == 401 * len(frame)
    assert np.histogram(reservoir.origins[:, 0], 4, (0, 401))[0] == pytest.approx([125] * 4, abs=35)


def test_select_fills_classes_is_reproducible_and_skips_known_clusters(tmp_path):
    ase.io.write(tmp_path / "run.extxyz", build_frames(8))

    def run_select(name, **options):
        out = tmp_path / f"{name}.extxyz"
        return firedamp.select(tmp_path / "run.extxyz", out=out, per_class=3, **options)

    first, repeated = run_select("first"), run_select("repeated")
    assert first.chosen == dict.fromkeys(["H(C)", "H(O)", "C(H4)", "C(H3O)", "O(O)", "O(CH)"], 3)
    assert sum(first.candidates.values()) + first.too_large == 8 * 56
    assert first.path.read_bytes() == repeated.path.read_bytes()
    clusters = ase.io.read(first.path, ":")
    assert {m for c in clusters for m in c.info["molecules"].split("+")} == {"CH4", "O2", "CH4O"}
    others = ase.io.read(run_select("others", skip=first.path).path, ":")
    assert not any(
        spectrum in SpectrumSet(clusters)
        for spectrum in compute_coulomb_spectra(*pad_clusters(others))
    )
    assert run_select("pairs", per_group=2).chosen["H(C)"] == 6
    assert run_select("random", method="random").chosen == {"any": 3}
    with pytest.raises(InputError, match="already exists"):
        run_select("first")
    with pytest.raises(InputError, match="`max_atoms`"):
        run_select("none", max_atoms=1)


def test_select_rejects_wrong_type_map_with_correct_map(reference_data, tmp_path):
    dump = reference_data / "trajectories/dpgen-14400.lammpstrj"
    process = run_firedamp("select", dump, "--elements", "H,C", "--out", tmp_path / "out.xyz")
    assert process.returncode == 2 and "--elements C,H" in process.stderr
