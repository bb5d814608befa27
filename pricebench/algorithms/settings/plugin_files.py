"""Finds a plug-in's file and the files that it imports from beside it, and runs it."""

import ast
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from pricebench.settings import FileContent, Problem


def find_source(module: str, folder: Path) -> Path:
    """A file's path, or a module's: beside the experiment, in the working folder, or installed."""
    if module.endswith(".py"):
        return (folder / module).absolute()
    if path := _file_of(module, folder) or _file_of(module, Path()):
        return path.absolute()
    with suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(module)
        if spec and spec.origin:
            return Path(spec.origin)
    remedy = f"Put {module.replace('.', '/')}.py beside the experiment."
    raise Problem(f"no module '{module}'. {remedy}", "type")


def local_imports(module: str, path: Path) -> list[Path]:
    """The user's other files that the plug-in imports, directly or not. Libraries are left out."""
    root = _root(module, path)
    is_installed = root.name in ("site-packages", "dist-packages")
    found = [path]
    for file in found:
        for name in _imported_names(file, ".".join(file.relative_to(root).parts[:-1])):
            top = name.partition(".")[0]
            is_own = top == module.partition(".")[0] if is_installed else top != "pricebench"
            if is_own and (imported := _file_of(name, root)) and imported not in found:
                found.append(imported)
    return sorted(found[1:])


@cache
def execute(module: str, source: FileContent) -> ModuleType:
    """Run the text that was fingerprinted, which is also all that a remote worker has."""
    root = _root(module, source.path)
    if str(root) not in sys.path:
        sys.path.append(str(root))
    loaded = ModuleType(f"pricebench_plugin_{source.identity()['sha256'][:12]}")
    loaded.__file__ = str(source.path)
    loaded.__package__ = ".".join(source.path.relative_to(root).parts[:-1])
    sys.modules[loaded.__name__] = loaded
    with redirect_stdout(sys.stderr):  # what it prints is no part of a command's data
        exec(compile(source.content, source.path, "exec"), vars(loaded))
    return loaded


def _root(module: str, path: Path) -> Path:
    """The folder that the plug-in's imports start from."""
    depth = 0 if module.endswith(".py") else module.count(".") + (path.name == "__init__.py")
    return path.parents[depth]


def _file_of(module: str, root: Path) -> Path | None:
    place = root.joinpath(*module.split("."))
    candidates = (Path(f"{place}.py"), place / "__init__.py")
    return next((path for path in candidates if path.is_file()), None)


def _imported_names(file: Path, package: str) -> Iterator[str]:
    """Whatever may be a module. A file that cannot be read is reported when it runs."""
    names = []
    with suppress(OSError, SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names += [f"{base}.{alias.name}" for alias in node.names]
    for parts in (name.split(".") for name in names):
        yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
