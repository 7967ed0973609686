"""The key of the machine-code cache."""

import pytest

from firedamp.backends import jit

SOURCES = {
    "kernel.py": "from firedamp import plugins\nfrom firedamp.direct import (\n    value,\n)\n",
    "direct.py": "from firedamp.indirect import value\n",
    "indirect.py": "value = 1\n",
    "plugins/first.py": "",
    "unrelated.py": "",
}


@pytest.mark.parametrize(
    ("edited_file", "expected_change"),
    [(name, name != "unrelated.py") for name in SOURCES] + [("plugins/added.py", True)],
)
def test_cache_key_covers_exactly_the_imported_sources(
    edited_file, expected_change, tmp_path, monkeypatch
):
    package = tmp_path / "firedamp"
    (package / "plugins").mkdir(parents=True)
    for name, source in SOURCES.items():
        (package / name).write_text(source)
    monkeypatch.setattr(jit, "_SOURCE_ROOT", tmp_path)
    monkeypatch.setattr(jit, "_read_source_and_imports", jit._read_source_and_imports.__wrapped__)
    monkeypatch.setattr(jit.numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    get_directory = jit._get_module_cache_directory.__wrapped__
    original_directory = get_directory("firedamp.kernel")
    with (package / edited_file).open("a") as file:
        file.write("# edited\n")
    assert (get_directory("firedamp.kernel") != original_directory) == expected_change
