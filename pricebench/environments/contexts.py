"""Draws customers' contexts. Customers with one context share a row, so their work is shared."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments.settings import contexts as settings


class Drawn(NamedTuple):
    rows: Floats  # (S, D)
    picks: Ints  # (N,): each customer's row


class Population(NamedTuple):
    """The contexts that a seller may expect: exact for a short list, else a sample."""

    contexts: Floats  # (S, D)
    weights: Floats  # (S,), summing to 1


def shares(weights: list[float] | None, count: int) -> Floats:
    return np.full(count, 1 / count) if weights is None else np.divide(weights, sum(weights))


def draw_contexts(
    section: settings.Contexts | None, times: Ints, horizon: int, rng: np.random.Generator
) -> Drawn:
    """The contexts of the customers numbered `times`."""
    count = len(times)
    match section:
        case None:
            return Drawn(np.ones((1, 1)), np.zeros(count, np.int64))
        case settings.Segments() | settings.Table():
            rows, weights = listed_rows(section)
            return _select(rows, rng.choice(len(rows), count, p=weights))
        case settings.Csv():
            rows = section.table[1]
            replay = section.mode == "replay"
            return _select(
                rows, times % len(rows) if replay else rng.integers(len(rows), size=count)
            )
        case settings.Schedule():
            return _draw_phases(section, times, horizon, rng)
        case settings.Concat():
            parts = [draw_contexts(part, times, horizon, rng) for part in section.parts]
            first, index = distinct_combinations([part.picks for part in parts])
            return Drawn(np.hstack([part.rows[part.picks[first]] for part in parts]), index)
        case settings.Dirichlet():
            rows = rng.dirichlet(np.full(section.width, section.concentration), count)
        case settings.BoxContexts():
            rows = rng.uniform(section.low, section.high, (count, section.width))
        case settings.GaussianMixture():
            weights = shares(section.weights, len(section.centers))
            rows = rng.normal(rng.choice(section.centers, count, p=weights), section.sd)
    return Drawn(rows, np.arange(count))


def distinct_combinations(codes: list[Ints]) -> tuple[Ints, Ints]:
    """The first customer with each combination of codes, and each customer's combination."""
    index = np.zeros_like(codes[0])
    for code in codes:
        _, first, index = np.unique(
            index * (code.max() + 1) + code, return_index=True, return_inverse=True
        )
    return first, index


def listed_rows(section: settings.Segments | settings.Table) -> Population:
    rows = np.array(section.rows) if isinstance(section, settings.Table) else np.eye(section.width)
    return Population(rows, shares(section.weights, len(rows)))


def phase_edges(section: settings.Schedule, horizon: int) -> Ints:
    """The first customer of each phase, and then the horizon."""
    ends = np.round(np.cumsum(shares(section.lengths, len(section.phases))) * horizon)
    return np.array([0, *ends[:-1], horizon], np.int64)


def _select(rows: Floats, picks: Ints) -> Drawn:
    """Keep only the rows that were picked."""
    used = np.bincount(picks, minlength=len(rows)) > 0
    return Drawn(rows[used], (np.cumsum(used) - 1)[picks])


def _draw_phases(
    section: settings.Schedule, times: Ints, horizon: int, rng: np.random.Generator
) -> Drawn:
    edges = phase_edges(section, horizon)
    phases = np.searchsorted(edges, times, side="right") - 1
    rows: list[Floats] = []
    index = np.empty_like(times)
    for phase in np.flatnonzero(np.bincount(phases)):
        within, (start, end) = phases == phase, edges[phase : phase + 2]
        drawn = draw_contexts(section.phases[phase], times[within] - start, end - start, rng)
        index[within] = drawn.picks + sum(map(len, rows))
        rows.append(drawn.rows)
    return Drawn(np.vstack(rows), index)
