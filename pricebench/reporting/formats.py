"""The formats of a report, and writing one to a file. Light enough for `--help`."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from pricebench.errors import InputError, suggest


class ReportFormat(StrEnum):
    TABLE = "table"
    MARKDOWN = "markdown"
    CSV = "csv"
    JSON = "json"
    LATEX = "latex"
    HTML = "html"


class VerdictFormat(StrEnum):
    TABLE = "table"
    MARKDOWN = "markdown"
    JSON = "json"


class FigureFormat(StrEnum):
    PNG = "png"
    PDF = "pdf"
    SVG = "svg"


_SUFFIXES = {".md": "markdown", ".tex": "latex", ".htm": "html"}
_NOT_TEXT = (".pdf", ".xlsx", ".xls", ".ods", ".docx", ".doc", ".png", ".svg", ".parquet")


def choose_format(asked: str | None, output: Path | None, valid: Iterable[str]) -> str:
    """The format asked for, else the one that the output's suffix names, else a table."""
    names = list(map(str, valid))
    if asked is None:
        suffix = output.suffix.lower() if output else ""
        if suffix in _NOT_TEXT:
            formats = ", ".join(names)
            raise InputError(f"{output}: a report cannot be a {suffix} file. It can be: {formats}.")
        implied = _SUFFIXES.get(suffix, suffix[1:])
        return implied if implied in names else ReportFormat.TABLE
    if asked not in names:
        raise InputError(f"Unknown format '{asked}'. {suggest(asked, names)}")
    return asked


def check_output(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any work, a file that cannot be written or that holds results or input."""
    target = path.resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    stored = ("manifest.json", "regret.csv", "offers.csv", "regret.parquet", "offers.parquet")
    is_results = any(
        part.name in stored and part.with_name("manifest.json").exists()
        for part in (target, target.parent)
    )
    if is_results or any(target == Path(each).resolve() for each in inputs):
        raise InputError(f"Writing {path} would destroy results or input. Name another file.")
    check_folder(path.parent)


def check_folder(path: Path) -> None:
    existing = next(part for part in (path, *path.absolute().parents) if part.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, where a folder is needed. Choose another path.")


def write_output(path: Path, content: bytes) -> None:
    """In place, since the path may be a device or a link."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
