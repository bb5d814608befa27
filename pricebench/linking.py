"""Has LLVM optimise each kernel once, inside its entry point, for `pricebench.compiled`.

Numba optimises and assembles every function together with all that it calls, so a kernel ten
calls deep is compiled ten times; and it leaves callees public, so LLVM must pass them every array
of a tuple, used or not. This leans on Numba's internals, hence the upper bound on its version.
It changes how long things take, never what is computed.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for callers
        self._finalized = False
        # Nothing calls this library's own machine code, so LLVM may drop its functions unread.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.private
        super()._optimize_final_module()


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                # Not `internal`: the JIT would offer the altered function to others by its name.
                function.linkage = Linkage.private
        super()._optimize_final_module()


class KernelCompiler(Compiler):  # type: ignore[misc]
    """For functions that only compiled code calls."""

    library: Any = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class EntryCompiler(KernelCompiler):
    """For functions that Python calls."""

    library = _EntryLibrary
