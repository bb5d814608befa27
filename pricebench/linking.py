"""Has LLVM optimise each kernel once, inside its entry point.

Numba optimises and assembles every function together with all that it calls, so a kernel ten
calls deep is compiled ten times. This leans on Numba's internals, hence the upper bound on its
version. It changes how long compiling takes, never what is computed.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for callers
        self._finalized = False
        # Nothing calls this library's own machine code, so LLVM may drop its functions unread.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "internal"
        super()._optimize_final_module()


class LinkOnlyCompiler(Compiler):  # type: ignore[misc]
    """For functions that only compiled code calls."""

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = _LinkOnlyLibrary(codegen, function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
