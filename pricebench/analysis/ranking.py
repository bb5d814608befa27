"""Ranks algorithms across environments, whose regrets differ in size and currency."""

from collections import defaultdict

import numpy as np

from pricebench.analysis.comparison import ROUNDING
from pricebench.analysis.study import Entry, Study
from pricebench.analysis.summary import Record
from pricebench.arrays import Floats


def rank_algorithms(study: Study) -> list[Record]:
    """The algorithms that ran at every point, best first; none unless environments differ.

    Regret is normalised by the largest at its point, which unlike a share of optimal profit
    survives a profit near or below zero. Each environment weighs the same, however many points
    it has.
    """
    points = [{entry.label: entry for entry in point.entries} for point in study.points]
    labels = [label for label in study.labels if all(label in point for point in points)]
    if len(labels) < 2:
        return []
    by_environment: dict[str, list[Floats]] = defaultdict(list)
    for point in points:
        entries = [point[label] for label in labels]
        by_environment[entries[0].arena[0]].append(_normalised(entries))
    if len(by_environment) < 2:
        return []
    scores = np.array([np.mean(own, axis=0) for own in by_environment.values()])  # (E, A)
    places = 1 + (scores[:, None, :] < scores[:, :, None]).sum(axis=2)
    records: list[Record] = [
        {
            "algorithm": label,
            "normalised_regret": float(score.mean()),
            "mean_rank": float(place.mean()),
            "wins": int((place == 1).sum()),
            "environments": len(scores),
        }
        for label, score, place in zip(labels, scores.T, places.T, strict=True)
    ]
    return sorted(records, key=lambda record: record["normalised_regret"])


def _normalised(entries: list[Entry]) -> Floats:
    regrets = np.array([entry.regret.mean for entry in entries])
    largest = np.abs(regrets).max()
    if largest <= ROUNDING * abs(entries[0].optimal_profit):
        return np.zeros_like(regrets)
    return regrets / largest
