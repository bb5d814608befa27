"""Times short commands beside the least that their libraries take to start.

Each is the fastest of several fresh processes, taken in turn with its floor.
"""

import compileall
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import PRICEBENCH, at_most, print_table, time_command

REPEATS = 7
# Rich and pydantic load nearly nothing until a name is asked for, so both readings are given.
BARE_IMPORTS = "import typer, rich, pydantic"
USED_IMPORTS = "import typer, rich.console, pydantic; pydantic.BaseModel"
ONE_KERNEL = """
import numba, numpy, pyarrow

@numba.njit(cache=True)
def total(values):
    return values.sum()

total(numpy.ones(3))
"""
TINY_RUN = "run three-products --overwrite --set horizon=100 --set replications=2"


def rows(scratch):
    Path(scratch, "one_kernel.py").write_text(ONE_KERNEL)
    light = ["--help", "list", "validate coffee"]
    for floor, arguments, commands, target in [
        (f"`{BARE_IMPORTS}`", ["-c", BARE_IMPORTS], light, 2),
        ("the same, with `Console` and `BaseModel`", ["-c", USED_IMPORTS], light, 2),
        ("Numba, pyarrow and one cached kernel", ["one_kernel.py"], [TINY_RUN], 1.5),
    ]:
        lines = [[sys.executable, *arguments], *([*PRICEBENCH, *x.split()] for x in commands)]
        rounds = [
            [time_command(*line, repeats=1, cwd=scratch) for line in lines] for _ in range(REPEATS)
        ]
        least, *ours = (min(readings).seconds for readings in zip(*rounds, strict=True))
        for command, seconds in zip(commands, ours, strict=True):
            name = "a tiny warm `run`" if command == TINY_RUN else f"`{command}`"
            yield (
                name,
                f"{seconds:.2f} s",
                floor,
                f"{least:.2f} s",
                *at_most(seconds / least, target),
            )


if __name__ == "__main__":
    # As pip does on installing, and did for the libraries.
    compileall.compile_dir(Path(__file__).parents[1] / "pricebench", quiet=1)
    with TemporaryDirectory() as scratch:
        print_table(("Command", "Time", "Floor", "Its time", "Ratio", "Target"), rows(scratch))
