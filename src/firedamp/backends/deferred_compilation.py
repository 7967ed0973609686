"""A Numba pipeline that compiles a kernel to LLVM IR only.

By default Numba optimizes each function together with all its callees and generates their machine
code, so a leaf is compiled once for every level of the call graph. A kernel runs only as part of
an `entry`, whose own compilation does that work once.
"""

from typing import Any

from llvmlite.binding import Linkage, create_new_module_pass_manager
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _DeferredLibrary(JITCodeLibrary):
    """Gives callers its IR without module-level optimization, and generates code for none of it."""

    def _optimize_final_module(self) -> None:
        module = self._final_module
        for function in module.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = Linkage.linkonce_odr  # removable, and shared between callers
        self._linkable_module = module.clone()
        pass_builder = self._codegen._pass_builder()
        passes = create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()  # keeps the variable of Numba's environment
        passes.run(module, pass_builder)

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        return self._linkable_module


class DeferredCompiler(Compiler):
    """The `pipeline_class` of a function that only compiled code calls."""

    def compile_extra(self, function: Any) -> Any:
        library = _DeferredLibrary(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        return super().compile_extra(function)
