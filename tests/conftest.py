import os
import shutil
import signal
from collections import Counter

import pytest

from firedamp.md.defaults import DEFAULT_FORCE_FIELD
from firedamp.md.lammps import find_force_field, find_lammps
from firedamp.potential.model import load_model
from firedamp.utils.errors import InputError
from support.common import ROOT

# With a cold cache, one worker compiles the force and MD kernels for the first of these. Meanwhile
# the other runs tests that need neither, so that it does not compile them as well.
FIRST_TEST_PATHS = "md/test_engine.py", "labelling", "io", "chemistry", "parallel", "utils"


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if config.option.markexpr != "gpu":  # so that the other tests are the same on every machine
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


def pytest_collection_modifyitems(items):
    """Order the files by `FIRST_TEST_PATHS`, and then by decreasing number of tests."""
    test_counts = Counter(item.path for item in items)
    first_paths = [ROOT / "tests" / path for path in FIRST_TEST_PATHS]
    sort_keys = {
        path: ([not path.is_relative_to(first) for first in first_paths], -count, path)
        for path, count in test_counts.items()
    }
    items.sort(key=lambda item: sort_keys[item.path])


@pytest.fixture(scope="session")
def reference_data():
    directory = ROOT.parent / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("the reference files belong to others and are not in the repository")
    return directory


@pytest.fixture(scope="session")
def shipped_model():
    return load_model()


@pytest.fixture(scope="session")
def lammps_executable():
    try:
        executable = find_lammps("lmp")
        find_force_field(DEFAULT_FORCE_FIELD, executable)
    except InputError as error:
        pytest.skip(str(error))
    return executable


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("no Chromium")
