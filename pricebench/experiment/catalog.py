"""The experiments that ship with pricebench."""

from difflib import get_close_matches
from pathlib import Path

from pricebench.errors import InputError, suggest

# A wheel carries them inside the package; a checkout keeps them at its top.
_PACKED = Path(__file__).parent / "shipped"
FOLDER = _PACKED if _PACKED.is_dir() else Path(__file__).parents[2] / "experiments"


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"), key=lambda path: path.stem)}


def summary(path: Path) -> str:
    """A shipped experiment's first line, which says what it is."""
    return path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")


def locate(experiment: str | Path) -> Path:
    """The file at this path, or else the shipped experiment of this name."""
    path, known = Path(experiment), shipped()
    if path.exists() and not path.is_dir():
        return path
    if str(experiment) in known:
        return known[str(experiment)]
    beside = get_close_matches(path.name[:100], [x.name for x in path.parent.glob("*.y*ml")], n=1)
    remedy = f"Did you mean '{path.parent / beside[0]}'?" if beside else suggest(path.stem, known)
    raise InputError(f"'{experiment}' is neither a file nor a shipped experiment. {remedy}")
