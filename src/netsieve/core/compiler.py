"""Numba's compiler, without the work that a kernel called by other kernels does not need.

Numba optimises each function in full, wraps it for Python and turns it into machine code, and then
does so again inside every caller. Here, a callee stops at LLVM's intermediate code, and only the
kernel that Python calls is optimised, together with its callees.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from llvmlite.binding import Linkage
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _Code(JITCodeLibrary):
    """The code of a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy each function, since the finished module is optimised at the full level."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """Make the callees private first.

        Their unused arguments can then go, and no other kernel's copy can stand in for them.
        """
        for function in self._final_module.functions:
            mangled = function.name.startswith("_ZN")  # unlike the functions of Numba's runtime
            if mangled and function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class _CalleeCode(_Code):
    """Code that only gets linked into callers."""

    def _optimize_final_module(self) -> None:
        """Leave that to the caller."""

    def _finalize_final_module(self) -> None:
        """Make no machine code."""
        self._finalized = True


class _Compiler(Compiler):
    """Compiles into `_Code`, or into `_CalleeCode` if Python cannot call the result."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        state = self.state
        state.flags.no_compile = state.flags.no_cpython_wrapper
        code = _CalleeCode if state.flags.no_compile else _Code
        state.library = code(state.targetctx.codegen(), "kernel")
        state.library.enable_object_caching()


class _Callee(CPUDispatcher):
    """A kernel as other kernels call it."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile once for each type, and not again for each constant that is passed."""
        return super().get_call_template([types.unliteral(kind) for kind in args], kws)

    def add_overload(self, result: Any) -> None:
        """Register a compiled signature under its description, as it has no entry point."""
        self.overloads[result.signature.args] = result._replace(entry_point=result.fndesc)
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])


class Kernel(CPUDispatcher):
    """A kernel as Python calls it. It takes the arguments of Numba's dispatcher."""

    def __init__(
        self, function: Callable[..., Any], local_types: dict[str, Any], options: dict[str, Any]
    ) -> None:
        options = options | {"nopython": True, "no_cfunc_wrapper": True}
        super().__init__(function, local_types, options, _Compiler)

    @cached_property
    def _callee(self) -> _Callee:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return _Callee(self.py_func, self.locals, options, _Compiler)

    @property
    def _numba_type_(self) -> Any:
        """What Numba takes this object for when it meets it in another kernel."""
        return self._callee._numba_type_
