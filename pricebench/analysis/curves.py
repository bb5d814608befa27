"""Reads a folder's rows once, in bounded memory: checks them, and averages regret over time."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pricebench.analysis.estimates import SIGNIFICANCE
from pricebench.analysis.student import critical
from pricebench.analysis.study import Study, arrange
from pricebench.arrays import Floats, Ints
from pricebench.errors import InputError, RunError
from pricebench.results.folder import Folder
from pricebench.results.format import Task
from pricebench.results.manifest import StoredPoint

STEPS = 200  # per curve
FEW_STEPS = 20  # in a folder with more than MANY_CURVES
MANY_CURVES = 2000
WAITING_REPLICATIONS = 64
WINDOW = 0.1  # simple regret at t is the mean over this last share of the t customers


class Band(NamedTuple):
    """A mean over replications at each step, and half the width of its 95% interval."""

    mean: Floats
    reach: Floats  # NaN for one replication


class Curve:
    """One entry's regret at evenly spaced rows. It keeps moments, not replications."""

    def __init__(self, rows: Ints, times: Ints) -> None:
        self.rows, self.times = rows, times
        edges = np.append(0, times)
        self._starts = np.searchsorted(edges, times * (1 - WINDOW) + 1e-6) - 1
        self._widths = times - edges[self._starts]
        self._waiting: list[Floats] = []
        self._count = 0
        self._means, self._squares = np.zeros((2, 3, len(rows)))

    def add(self, totals: Floats) -> None:
        """One replication's cumulative regret and optimal profit, (2, steps)."""
        self._waiting.append(totals)
        if len(self._waiting) == WAITING_REPLICATIONS:
            self.settle()

    def settle(self) -> None:
        """Merge the waiting replications into the moments."""
        if not self._waiting:
            return
        regret, optimal = np.array(self._waiting).transpose(1, 0, 2)
        earlier = np.where(self._starts > 0, regret[:, self._starts - 1], 0)
        values = np.array([regret, (regret - earlier) / self._widths, optimal])
        old, new, means = self._count, len(regret), values.mean(axis=1)
        shift = means - self._means
        self._squares += ((values - means[:, None]) ** 2).sum(axis=1)
        self._squares += shift**2 * old * new / (old + new)
        self._means += shift * new / (old + new)
        self._count, self._waiting = old + new, []

    @property
    def cumulative(self) -> Band:
        return self._band(0)

    @property
    def simple(self) -> Band:
        return self._band(1)

    @property
    def share(self) -> Band:
        """Expected profit over optimal profit so far; NaN where the latter is not positive."""
        regret, optimal = self._band(0), np.where(self._means[2] > 0, self._means[2], np.nan)
        return Band(1 - regret.mean / optimal, regret.reach / optimal)

    def step_at(self, share: float) -> int:
        """The first step that reaches this share of the horizon."""
        return int(np.searchsorted(self.times, share * self.times[-1] - 1e-6))

    def growth_exponent(self) -> float | None:
        """The b for which regret grows as t^b over the second half of the horizon."""
        half, regret = self.step_at(0.5), self._means[0]
        noise = 1e-9 * abs(self._means[2, -1])
        if half == len(regret) - 1 or min(regret[half], regret[-1]) <= noise:
            return None
        return math.log(regret[-1] / regret[half]) / math.log(self.times[-1] / self.times[half])

    def _band(self, index: int) -> Band:
        degrees = self._count - 1
        scale = critical(SIGNIFICANCE / 2, degrees) ** 2 / degrees if degrees else np.nan
        return Band(self._means[index], np.sqrt(self._squares[index] * scale / self._count))


def read_study(paths: Sequence[str | Path]) -> Study:
    """The replications that are finished and whole, with their curves."""
    if not paths:
        raise InputError("Name at least one results folder.")
    distinct = {Path(path).resolve(): Path(path) for path in paths}
    scans = {scan.folder: scan for scan in map(_Scan, map(Folder, distinct.values()))}
    problems = [problem for scan in scans.values() for problem in scan.read()]
    study = arrange(list(scans), problems)
    for entry in study.entries:
        entry.curve = scans[entry.folder].curves[entry.place, entry.label]
        entry.curve.settle()
    return study


def customers_at(point: StoredPoint, rows: Ints) -> Ints:
    """The `t` of a task's rows, by their positions."""
    stride = point.batches_per_row * point.experiment["batch_size"]
    return np.minimum((rows + 1) * stride, point.experiment["horizon"])


class _Scan:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.points = folder, folder.manifest.points
        series = sum(len(point.algorithms) for point in self.points)
        steps = STEPS if series <= MANY_CURVES else FEW_STEPS
        self.curves: dict[tuple[int, str], Curve] = {}
        for place, point in enumerate(self.points):
            rows = np.unique((np.arange(1, steps + 1) * point.rows - 1) // steps)
            times = customers_at(point, rows)
            self.curves |= {(place, label): Curve(rows, times) for label in point.algorithms}
        self.missing = set(folder.manifest.finished())
        self.under_way: dict[Task, tuple[int, list[Floats]]] = {}  # rows read, steps kept

    def read(self) -> Iterator[str]:
        """Fill the curves, strike damaged replications from the manifest, and say what is wrong."""
        folder, columns = self.folder, ["t", "cumulative_regret", "optimal_profit"]
        try:
            for task, rows in folder.numbers("regret", columns):
                if task in self.missing:
                    self._take(task, rows)
        except RunError as error:
            yield str(error)
        for task in self.missing:
            del folder.manifest.series(task).finished[task.replication]
        if self.missing:
            yield (
                f"{folder.path} is damaged: the rows of {len(self.missing):,} finished "
                "replications are missing or altered."
            )

    def _take(self, task: Task, rows: Floats) -> None:
        """The next rows of a finished task: t, cumulative regret and optimal profit, (3, N)."""
        point, curve = self.points[task.point], self.curves[task[:2]]
        count, kept = self.under_way.pop(task, (0, []))
        stop = count + rows.shape[1]
        if stop > point.rows or not math.isfinite(rows.sum()):
            return
        if kept or stop < point.rows:
            first, last = np.searchsorted(curve.rows, (count, stop))
            kept = [*kept, rows[:, curve.rows[first:last] - count]]
            if stop < point.rows:
                self.under_way[task] = stop, kept
                return
        steps = np.concatenate(kept, axis=1) if kept else rows.take(curve.rows, axis=1)
        facts = point.algorithms[task.label].finished[task.replication]
        agrees = facts.get("cumulative_regret") == steps[1, -1] and (steps[0] == curve.times).all()
        if agrees and not math.isnan(sum(facts.values())):
            curve.add(steps[1:])
            self.missing.remove(task)
