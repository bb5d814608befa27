"""One replication's true demand, as a function of context and time."""

from copy import deepcopy
from typing import Any

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments import valuations
from pricebench.environments.contexts import shares
from pricebench.environments.demand import Demand, build_demand
from pricebench.environments.partition import nearest
from pricebench.environments.settings import demand as settings
from pricebench.environments.settings.distributions import Empirical, LogNormal, Normal, Uniform
from pricebench.environments.settings.environment import Environment
from pricebench.environments.settings.promotions import list_vectors

DRIFT_STEPS = 200  # drift moves in this many equal steps, so that customers share states


def step_times(environment: Environment) -> Ints:
    """The first customer of each step of each change, ascending. Abrupt steps coincide."""
    spans = np.array([(each.at, each.over) for each in environment.changes], np.int64)
    at, over = spans.reshape(-1, 2, 1).transpose(1, 0, 2)
    return (at + over * np.arange(DRIFT_STEPS) // DRIFT_STEPS).ravel()


class Truth:
    def __init__(self, environment: Environment, rng: np.random.Generator) -> None:
        self.environment = environment
        self.is_drawn, self._steps = False, step_times(environment)
        self._sections = [environment.demand, *(change.demand for change in environment.changes)]
        # Every section sees the same draws, so a parameter that no change names stays put.
        self._streams = rng.spawn(4)
        self._tables = [self._draw_table(section) for section in self._sections]
        searched = isinstance(environment.demand, settings.LatentClass)
        products = environment.product_count
        self._candidates = np.array(
            list_vectors(environment.promotions, products) if searched else [[0.0] * products]
        )

    def stages(self, times: Ints) -> Ints:
        """How many steps of change have happened by each of these customers."""
        return np.searchsorted(self._steps, times, side="right")

    def demand(self, contexts: Floats, stages: Ints) -> Demand:
        """One state for each of `contexts`, (S, D), at its stage, (S,)."""
        weights, parameters = self._states(0, contexts)
        for section in range(1, len(self._sections)):
            done = np.clip(stages / DRIFT_STEPS - (section - 1), 0, 1)[:, None]
            if done.any():
                new_weights, new_parameters = self._states(section, contexts)
                weights = weights * (1 - done) + new_weights * done
                done = done[..., None, None]
                parameters = parameters * (1 - done) + new_parameters * done
        family, _, sample = _family(self.environment.demand)
        return build_demand(family, weights, parameters, np.sort(sample), self._candidates)

    def _draw_table(self, section: settings.Demand) -> Floats:
        """A logit family's parameters, (columns, 3, K), with its distributions drawn."""
        if isinstance(section, settings.Valuation):
            return np.empty(0)
        products = self.environment.product_count
        columns, _ = section.columns(self.environment.dimension)
        *streams, error_stream = deepcopy(self._streams)
        table = np.empty((3, products, columns or 1))
        for values, typed, rng in zip(table, section.parameters.values(), streams, strict=True):
            for product, row in enumerate(self.environment.per_product(typed)):
                cells = row if isinstance(row, list) else [row] * len(values[product])
                values[product] = [self._value(cell, rng) for cell in cells]
        if (uncertainty := self.environment.uncertainty) and uncertainty.draw:
            self.is_drawn = True
            error = _draw_error(np.array(uncertainty.covariance), error_stream)
            table += error.reshape(table.shape)
        return table.transpose(2, 0, 1)

    def _value(self, cell: Any, rng: np.random.Generator) -> float:
        if isinstance(cell, float):
            return cell
        self.is_drawn = True
        return cell.draw(rng)

    def _states(self, index: int, contexts: Floats) -> tuple[Floats, Floats]:
        """Type weights, (S, C), and parameters, (S, C, 3, K), under one section."""
        section, table, count = self._sections[index], self._tables[index], len(contexts)
        match section:
            case settings.LatentClass():
                weights = shares(section.weights, len(table))
                return np.tile(weights, (count, 1)), np.tile(table, (count, 1, 1, 1))
            case settings.Logit():
                parameters = np.tensordot(contexts, table, axes=1)
            case settings.Clusters():
                parameters = table[nearest(np.array(section.centers), contexts)]
            case settings.Valuation():
                parameters = np.zeros((count, 3, 1))
                parameters[:, : valuations.SHIFT, 0] = _family(section)[1]
                parameters[:, valuations.SHIFT, 0] = (
                    contexts @ section.shift if section.shift else 0
                )
        return np.ones((count, 1)), parameters[:, None]


def _family(section: settings.Demand) -> tuple[int, tuple[float, float], list[float]]:
    """The family's code, its two parameters and its sample."""
    match section.distribution if isinstance(section, settings.Valuation) else None:
        case Uniform(low=low, high=high):
            return valuations.UNIFORM, (low, high), []
        case Normal(mean=mean, sd=sd):
            return valuations.NORMAL, (mean, sd), []
        case LogNormal(median=median, sigma=sigma):
            return valuations.LOG_NORMAL, (median, sigma), []
        case Empirical(values=values):
            return valuations.EMPIRICAL, (0, 0), values
    return valuations.LOGIT, (0, 0), []


def _draw_error(covariance: Floats, rng: np.random.Generator) -> Floats:
    """A normal draw. Pooled parameters make the covariance singular, and units make it uneven."""
    sd = np.sqrt(np.abs(np.diag(covariance)))
    unit = np.where(sd > 0, sd, 1)
    variances, axes = np.linalg.eigh(covariance / np.outer(unit, unit))
    return sd * ((axes * np.sqrt(variances.clip(0))) @ axes.T @ rng.standard_normal(len(sd)))
