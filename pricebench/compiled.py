"""Decorators that hand Python to Numba, the disk cache behind them, and what kernels lack.

Compiled code runs without Numba's runtime: it cannot allocate, and so never counts references,
which would dominate calls that pass tuples of many arrays. Scratch space is passed in.
"""

import inspect
import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core import event
from numba.extending import overload_method, register_jitable
from platformdirs import user_cache_path

from pricebench.arrays import Floats
from pricebench.linking import EntryCompiler, KernelCompiler
from pricebench.sources import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_OPTIONS: dict[str, object] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = _OPTIONS | {"pipeline_class": KernelCompiler}
_method_names: set[str] = set()


def kernel(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    return cast(Function, register_jitable(**_INNER)(function))


def kernel_methods(cls: Class) -> Class:
    """Let compiled code call the methods of a NamedTuple.

    Methods of one name take the same parameters in every class, and no field has such a name.
    """
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and method.__module__ == cls.__module__:
            _expose(name, method)
    return cls


def entry(function: Function) -> Function:
    """Compile `function` on its first call from Python, and keep the machine code on disk."""
    dispatcher = numba.njit(**_OPTIONS, pipeline_class=EntryCompiler, nogil=True)(function)
    folder = _cache_folder()
    if folder:
        # Numba reads this setting only here, so other users of Numba keep their own.
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        dispatcher.enable_caching()
        numba.config.CACHE_DIR = theirs
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: object) -> object:
        if signature in dispatcher.overloads:
            return load_or_compile(signature)
        # Numba's cache index is not safe for two writers, and one compilation serves all.
        lock: AbstractContextManager[object] = (
            FileLock(folder / f"{function.__name__}.lock") if folder else nullcontext()
        )
        with lock, event.install_listener("numba:compile", _Announcer(dispatcher)):
            return load_or_compile(signature)

    dispatcher.compile = compile_in_turn
    return cast(Function, dispatcher)


def specialise(function: Function, *arguments: object) -> Function:
    """An entry's machine code for these arguments' types, which it will not check again.

    Finding the type of a large tuple takes longer than serving thousands of customers.
    """
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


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


@cache
def _cache_folder() -> Path | None:
    """A writable folder named by the kernels' source: Numba misses edits in a callee's file."""
    root = os.environ.get("PRICEBENCH_CACHE") or user_cache_path("pricebench")
    folder = Path(root) / fingerprint(containing=b"pricebench.compiled")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause when a kernel is compiled rather than loaded."""

    def __init__(self, dispatcher: object) -> None:
        self.dispatcher = dispatcher

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] is self.dispatcher:
            later = "later runs skip this" if _cache_folder() else "set PRICEBENCH_CACHE to keep it"
            logging.getLogger("pricebench").info("Compiling for this machine; %s.", later)

    def on_end(self, compilation: Any) -> None:
        """Nothing to add."""
