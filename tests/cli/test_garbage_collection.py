"""The command's garbage collector skips imported objects, and still frees cycles."""

import subprocess
import sys

SCRIPT = """
import gc, weakref
from firedamp.cli.garbage_collection import configure_garbage_collector

class Node: pass

configure_garbage_collector()
survivors = [[] for _ in range(60_000)]
frozen_count = gc.get_freeze_count()
node = Node()
node.cycle, reference = node, weakref.ref(node)
del node
survivors += [[] for _ in range(200_000)]
print(frozen_count > 50_000, gc.get_freeze_count() <= frozen_count, reference() is None)
"""


def test_only_a_collection_after_imports_freezes_objects():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert output.split() == ["True"] * 3
