"""Rules for the source tree that `lint-imports` does not check."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

from support.common import ROOT

SOURCE = ROOT / "src" / "firedamp"


def test_class_names_are_unique():
    paths_by_name = defaultdict(list)
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                paths_by_name[node.name].append(path.relative_to(SOURCE).as_posix())
    assert paths_by_name["Results"] == ["api/results.py"]
    assert {name: paths for name, paths in paths_by_name.items() if len(paths) > 1} == {}


def test_modules_have_no_import_cycle():
    """Imports inside functions and under `TYPE_CHECKING` count too."""
    graph = grimp.build_graph("firedamp", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "firedamp.api.results" in imports["firedamp.api.load_results"]
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(f"Import cycle: {' -> '.join(reversed(error.args[1]))}")
