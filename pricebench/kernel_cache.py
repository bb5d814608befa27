"""Machine code on disk: one file for each entry point and its argument types.

Numba's own cache misses edits outside the entry's file, and is not safe for two writers. Here a
file is named by all the code and constants that its entry can reach, so it is never stale, and
an edit recompiles only what it touches.
"""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from pricebench.files import replacing

_TOOLCHAIN = ("compiled.py", "linking.py")
_DIGEST_BYTES = hashlib.sha256().digest_size


@cache
def cache_folder() -> Path | None:
    """Where machine code is kept; None if that cannot be written."""
    folder = Path(os.environ.get("PRICEBENCH_CACHE") or user_cache_path("pricebench"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


class KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for the cache of a Numba dispatcher, for one signature."""

    def __init__(self, dispatcher: Any, signature: tuple[Any, ...], folder: Path) -> None:
        machine = dispatcher.targetctx.codegen().magic_tuple()
        facts = [machine, _toolchain(), *reach(dispatcher.py_func, *signature)]
        name = hashlib.sha256(repr(facts).encode()).hexdigest()[:24]
        self.path = folder / f"{dispatcher.__name__}-{name}.kernel"

    def lock(self) -> AbstractContextManager[object]:
        """One process compiles while those that need the same code wait. Others go on."""
        if not self.path.exists():
            with suppress(OSError):
                return FileLock(self.path.with_suffix(".lock")).acquire()
        return nullcontext()

    def load_overload(self, signature: object, context: Any) -> Any:
        with suppress(OSError):
            content = self.path.read_bytes()
            digest, pickled = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
            if hashlib.sha256(pickled).digest() == digest:
                # All that loading needs of `context.refresh()`, which takes ten times as long.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(pickled))
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        assert not result.library.has_dynamic_globals, "a kernel holds an address or a large array"
        pickled = dumps(result._reduce())
        with suppress(OSError), replacing(self.path) as draft:  # a full disk only costs time
            draft.write_bytes(hashlib.sha256(pickled).digest() + pickled)


def reach(*roots: object) -> list[str]:
    """The code and constants that compiled code can get to from these functions and types."""
    facts, seen = [], set()

    def visit(value: Any) -> None:
        value = getattr(value, "py_func", value)
        if isinstance(value, numba.types.BaseTuple):
            value = (getattr(value, "instance_class", tuple), *value)
        if isinstance(value, tuple):
            facts.append(f"{type(value).__name__} of {len(value)}")
            for item in value:
                visit(item)
        elif isinstance(value, np.ndarray):
            facts.append(repr((value.dtype, value.tolist())))
        elif not hasattr(value, "__qualname__"):
            facts.append(value.__name__ if isinstance(value, ModuleType) else repr(value))
        else:
            facts.append(f"{getattr(value, '__module__', '')}.{value.__qualname__}")
            if value not in seen:
                seen.add(value)
                visit(tuple(_parts(value)))

    visit(roots)
    return facts


def _parts(value: Any) -> Iterator[object]:
    """What a NamedTuple class or a function is made of. Libraries go by their version."""
    if hasattr(value, "_fields"):
        yield value._fields
        yield tuple(value._field_defaults.values())
        yield from own_methods(value).values()
    elif inspect.isfunction(value) and value.__module__.split(".")[0] not in ("numba", "numpy"):
        yield value.__defaults__
        yield tuple(cell.cell_contents for cell in value.__closure__ or ())
        yield from _code_parts(value.__code__, value.__globals__)


def _code_parts(code: CodeType, namespace: dict[str, Any]) -> Iterator[object]:
    yield code.co_code, code.co_names, code.co_varnames
    for constant in code.co_consts:
        yield from _code_parts(constant, namespace) if inspect.iscode(constant) else [constant]
    for value in (namespace[name] for name in code.co_names if name in namespace):
        yield value
        if isinstance(value, ModuleType) and value.__name__.startswith("pricebench"):
            yield from (getattr(value, name, None) for name in code.co_names)


def own_methods(cls: type) -> dict[str, Callable[..., Any]]:
    """The methods written in a NamedTuple's body."""
    return {
        name: method
        for name, method in vars(cls).items()
        if inspect.isfunction(method) and method.__module__ == cls.__module__
    }


@cache
def _toolchain() -> tuple[object, ...]:
    sources = (Path(__file__).with_name(name).read_bytes() for name in _TOOLCHAIN)
    switches = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    return *versions, switches, hashlib.sha256(b"".join(sources)).hexdigest()
