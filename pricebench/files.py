"""Writing files so that a crash leaves the old content or the new, never a mixture."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_FORMULA_STARTS = ("=", "+", "-", "@")


def draft_of(path: Path) -> Path:
    """Where `replacing` writes, and so what a kill can leave behind."""
    return path.with_name(f".{path.name}.draft")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path to write to, which becomes `path` if all goes well."""
    draft = draft_of(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def as_csv_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    return f"'{text}" if text.lstrip("' ").startswith(_FORMULA_STARTS) else text


def from_csv_text(cell: str) -> str:
    """The inverse of `as_csv_text`."""
    return cell[1:] if cell.startswith("'") and as_csv_text(cell[1:]) == cell else cell
