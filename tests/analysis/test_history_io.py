"""analysis.npz and the run metadata, against an analysis that the first release stored."""

import json
from dataclasses import replace

import pytest

import firedamp
from firedamp.analysis.history_io import load_histories, save_histories
from firedamp.analysis.run_metadata import RunMetadata, merge_metadata
from firedamp.utils.atomic_io import load_archive
from support.common import ROOT

RELEASED = ROOT / "tests" / "fixtures" / "stored" / "first" / "analysis"


def read_released_summary():
    return json.loads((RELEASED / "summary.json").read_text(encoding="utf-8"))


def test_saving_a_released_analysis_keeps_every_stored_key_and_value(tmp_path):
    save_histories(tmp_path / "copy.npz", load_histories(RELEASED / "analysis.npz"))
    expected_header, expected_arrays = load_archive(RELEASED / "analysis.npz", "analysis", 1)
    header, arrays = load_archive(tmp_path / "copy.npz", "analysis", 1)
    assert {key: array.tobytes() for key, array in arrays.items()} == {
        key: array.tobytes() for key, array in expected_arrays.items()
    }
    (run,), (expected_run,) = header["runs"], expected_header["runs"]
    assert run.pop("facts").items() >= expected_run.pop("facts").items()
    assert run.items() >= expected_run.items()


def test_pool_keeps_only_the_metadata_that_all_runs_share():
    metadata = load_histories(RELEASED / "analysis.npz")[0].metadata
    replica = replace(
        metadata, replica=7, closest_approach_A=0.5, settings=metadata.settings | {"seed": 7}
    )
    assert RunMetadata.from_dict(json.loads(json.dumps(replica.to_dict()))) == replica
    assert "replica" not in merge_metadata([metadata])
    assert merge_metadata([metadata, replica]) == {
        "closest_approach_A": 0.5,
        "settings": {name: value for name, value in metadata.settings.items() if name != "seed"},
        "model": read_released_summary()["model"],
    }
    other_model = replace(metadata, model=replace(metadata.model, level="other"))
    assert merge_metadata([metadata, other_model]) == merge_metadata([metadata, None]) == {}


@pytest.mark.parametrize("order", [1, -1], ids=["released first", "new first"])
def test_new_run_is_pooled_with_a_released_analysis(tmp_path, order):
    released = read_released_summary()
    settings_path = RELEASED.with_name("run") / "settings.toml"
    run = firedamp.burn(settings_path, seed=99, threads=1, out=tmp_path / "run")
    assert run.summary["settings"].keys() > released["settings"].keys()
    pooled = firedamp.analyze([RELEASED, run.folder][::order], out=tmp_path / "pooled")
    assert pooled.runs["seed"].tolist() == [released["settings"]["seed"], 99][::order]
    assert pooled.ignition["runs"].tolist() == [2]
    assert pooled.summary["model"] == released["model"]
    assert pooled.summary["settings"]["temperature"] == released["settings"]["temperature"]
    assert not {"seed", "allow_extrapolation"} & pooled.summary["settings"].keys()
