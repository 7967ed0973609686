"""Keeps the cyclic garbage collector from traversing the objects that imports create."""

import gc
import sys

_THRESHOLD = 50_000  # net allocations; nearly all objects of an import or an analysis survive
_MIN_NEW_MODULE_COUNT = 20


def configure_garbage_collector() -> None:
    """Raise the threshold, and freeze all objects before a collection that follows many imports.

    Libraries are imported late, so no single `gc.freeze` would cover them. The garbage that is
    frozen with them is bounded, because the number of modules is.
    """
    module_count = 0

    def freeze_after_imports(phase: str, _: dict[str, int]) -> None:
        nonlocal module_count
        if phase == "start":
            if len(sys.modules) >= module_count + _MIN_NEW_MODULE_COUNT:
                gc.freeze()
            module_count = len(sys.modules)

    gc.set_threshold(_THRESHOLD)
    gc.callbacks.append(freeze_after_imports)
