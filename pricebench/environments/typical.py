"""Customers who stand for a whole horizon: all kinds if they are few, else a sample."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments.contexts import Population, draw_contexts, listed_rows, phase_edges
from pricebench.environments.settings import contexts as settings

SAMPLE_SIZE = 2048
MAX_COUNTED_ROWS = 100_000  # a longer file is sampled, without a look for repeated rows


class Typical(NamedTuple):
    contexts: Floats  # (S, D)
    starts: Ints  # (S,): the first customer of each one's period
    weights: Floats  # (S,), summing to 1
    is_exact: bool


def typical_customers(
    section: settings.Contexts | None, starts: Ints, horizon: int, rng: np.random.Generator
) -> Typical:
    """The distinct contexts of each period; `starts` ascend from 0."""
    found: list[tuple[Floats, Ints, Floats]] = []
    room = SAMPLE_SIZE
    for start, end in pairwise([*starts, horizon]):
        exact = _enumerate(section, range(start, end), horizon)
        if exact is None or (room := room - len(exact.weights)) < 0:
            return _sample(section, starts, horizon, rng)
        share = (end - start) / horizon
        found.append((exact.contexts, np.full(len(exact.weights), start), share * exact.weights))
    contexts, firsts, weights = map(np.concatenate, zip(*found, strict=True))
    return Typical(contexts, firsts, weights, is_exact=True)


def _sample(
    section: settings.Contexts | None, starts: Ints, horizon: int, rng: np.random.Generator
) -> Typical:
    spread = (np.arange(SAMPLE_SIZE) + rng.random(SAMPLE_SIZE)) * horizon / SAMPLE_SIZE
    times = np.minimum(spread, horizon - 1).astype(np.int64)
    rows, picks = draw_contexts(section, times, horizon, rng)
    periods = np.searchsorted(starts, times, side="right") - 1
    kinds, counts = np.unique(np.column_stack([periods, rows[picks]]), axis=0, return_counts=True)
    firsts = starts[kinds[:, 0].astype(int)]
    return Typical(kinds[:, 1:].copy(), firsts, counts / SAMPLE_SIZE, is_exact=False)


def _enumerate(section: settings.Contexts | None, times: range, horizon: int) -> Population | None:
    """The exact distribution of these customers' contexts; None if it is no short list."""
    match section:
        case None:
            return Population(np.ones((1, 1)), np.ones(1))
        case settings.Segments() | settings.Table():
            return _merge(*listed_rows(section))
        case settings.Csv() if len(rows := section.table[1]) <= MAX_COUNTED_ROWS:
            counts = np.ones(len(rows))
            if section.mode == "replay":
                laps, rest = divmod(len(times), len(rows))
                counts = laps + np.roll(np.arange(len(rows)) < rest, times.start).astype(float)
            return _merge(rows, counts)
        case settings.Schedule():
            return _enumerate_phases(section, times, horizon)
        case settings.Concat() if sum(map(_follows_time, section.parts)) <= 1:
            return _enumerate_parts(section, times, horizon)
    return None


def _enumerate_phases(section: settings.Schedule, times: range, horizon: int) -> Population | None:
    rows, counts = [], []
    edges = pairwise(phase_edges(section, horizon))
    for phase, (start, end) in zip(section.phases, edges, strict=True):
        if own := range(max(times.start, start) - start, min(times.stop, end) - start):
            if (exact := _enumerate(phase, own, end - start)) is None:
                return None
            rows.append(exact.contexts)
            counts.append(len(own) * exact.weights)
    return _merge(np.vstack(rows), np.concatenate(counts))


def _enumerate_parts(section: settings.Concat, times: range, horizon: int) -> Population | None:
    """The parts are independent, since at most one follows time."""
    rows, weights = np.empty((1, 0)), np.ones(1)
    for part in section.parts:
        exact = _enumerate(part, times, horizon)
        if exact is None or len(weights) * len(exact.weights) > SAMPLE_SIZE:
            return None
        left, right = np.indices((len(weights), len(exact.weights))).reshape(2, -1)
        rows = np.hstack([rows[left], exact.contexts[right]])
        weights = weights[left] * exact.weights[right]
    return Population(rows, weights)


def _follows_time(section: settings.Contexts) -> bool:
    if isinstance(section, settings.Concat):
        return any(map(_follows_time, section.parts))
    is_replay = isinstance(section, settings.Csv) and section.mode == "replay"
    return is_replay or isinstance(section, settings.Schedule)


def _merge(rows: Floats, counts: Floats) -> Population:
    """The distinct rows that occur, in the order of their first appearance."""
    rows, counts = rows[counts > 0], counts[counts > 0]
    _, firsts, which = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return Population(rows[firsts[order]], np.bincount(which, counts)[order] / counts.sum())
