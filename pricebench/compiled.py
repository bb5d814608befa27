"""Decorators that hand Python to Numba, and the helpers that kernels lack.

Compiled code runs without Numba's runtime: it cannot allocate, and so never counts references,
which would dominate calls that pass tuples of many arrays. Scratch space is passed in.
"""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload_method, register_jitable

from pricebench.arrays import Floats
from pricebench.kernel_cache import KernelCache, cache_folder, own_methods
from pricebench.linking import EntryCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_OPTIONS: dict[str, object] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = _OPTIONS | {"pipeline_class": KernelCompiler}
_method_names: set[str] = set()
_entries: list[Any] = []
_specialised: dict[object, object] = {}

log = logging.getLogger(__name__)


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    return cast(Function, register_jitable(**_INNER)(function))


def kernel_methods(cls: Class) -> Class:
    """Let compiled code call the methods of a NamedTuple.

    Methods of one name take the same parameters in every class, and no field has such a name.
    """
    for name, method in own_methods(cls).items():
        _expose(name, method)
    return cls


def entry(function: Function) -> Function:
    """Compile `function` on its first call from Python, and keep the machine code on disk."""
    dispatcher = numba.njit(**_OPTIONS, pipeline_class=EntryCompiler, nogil=True)(function)
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: tuple[Any, ...]) -> object:
        if signature in dispatcher.overloads:
            return dispatcher.overloads[signature].entry_point
        with global_compiler_lock, event.install_listener("numba:compile", _Announcer(dispatcher)):
            if not (folder := cache_folder()):
                return load_or_compile(signature)
            dispatcher._cache = KernelCache(dispatcher, signature, folder)
            with dispatcher._cache.lock():
                return load_or_compile(signature)

    dispatcher.compile = compile_in_turn
    _entries.append(dispatcher)
    return cast(Function, dispatcher)


def loaded_entries() -> int:
    """How many pieces of machine code this process has compiled or read so far."""
    return sum(len(dispatcher.overloads) for dispatcher in _entries)


def specialise(function: Function, *arguments: object) -> Function:
    """An entry's machine code for these arguments' types, which it will not check again.

    Numba takes as long to find the type of a large tuple as to serve thousands of customers.
    """
    key = function, _layout(arguments)
    if key not in _specialised:
        _specialised[key] = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
    return cast(Function, _specialised[key])


def once_typed(function: Function) -> Function:
    """For an entry whose arguments always have the types of its first call: find them only once."""
    machine_code: list[Function] = []

    @wraps(function)
    def call(*arguments: object) -> object:
        if not machine_code:
            machine_code.append(specialise(function, *arguments))
        return machine_code[0](*arguments)

    return cast(Function, call)


def _layout(value: Any) -> object:
    """All that decides a value's Numba type."""
    if isinstance(value, tuple):
        return type(value), *map(_layout, value)
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.ndim, value.flags.num
    return type(value)


def counters(**start: float) -> Any:
    """Named numbers that a NamedTuple can change in place. Ints stay ints."""
    layout = [(name, type(value)) for name, value in start.items()]
    return np.array([tuple(start.values())], dtype=(np.record, layout))[0]


@kernel
def copy(source: Floats, target: Floats) -> None:
    """`target[:] = source` for contiguous arrays; Numba's own version needs to allocate."""
    values, places = source.flat, target.flat
    for index in range(source.size):
        places[index] = values[index]


@kernel
def count_below(ascending: Floats, value: float) -> int:
    """`np.searchsorted`, at a tenth of its compile time."""
    low, high = 0, ascending.size
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


def _expose(name: str, method: Callable[..., Any]) -> None:
    if name in _method_names:
        return
    _method_names.add(name)

    # Numba takes one overload per method name for all NamedTuples, so it dispatches by class.
    @wraps(method)
    def select(self: Any, *arguments: object) -> object:
        return getattr(self.instance_class, name, None)

    overload_method(numba.types.BaseNamedTuple, name, jit_options=_INNER, strict=False)(select)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause when a kernel is compiled rather than loaded."""

    def __init__(self, dispatcher: object) -> None:
        self.dispatcher = dispatcher

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self.dispatcher:
            later = "later runs skip this" if cache_folder() else "set PRICEBENCH_CACHE to keep it"
            log.info("Compiling for this machine; %s.", later)

    def on_end(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self.dispatcher:
            log.debug("Compiled.")
