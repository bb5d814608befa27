"""Plug-ins that claim privacy, rightly or not."""

import numpy as np

from tests.private_markets import PRICES, PROFITS


class Unscaled:
    """The thesis's formula, which lacks a sensitivity."""

    sensitivity = 1

    def __init__(self, setup, epsilon):
        self.rng = setup.rng
        self.cumulative = np.exp(epsilon * PROFITS / self.sensitivity).cumsum(axis=1)

    @staticmethod
    def guarantees(epsilon):
        return {"epsilon": epsilon, "learner_epsilon": 0}

    def offer(self, context):
        own = self.cumulative[context.argmax()]
        return PRICES[own.searchsorted(self.rng.random() * own[-1])], None

    def learn(self, batch):
        pass


class Scaled(Unscaled):
    sensitivity = 15.571


class Counter:
    """Sets its price, once, by the sales of the first 100 customers."""

    def __init__(self, setup, noise):
        self.sales, self.customers, self.price = setup.rng.laplace(0, noise), 0, 10

    @staticmethod
    def guarantees(noise):
        return {"epsilon": 0, "learner_epsilon": 1}

    def offer(self, context):
        return self.price, None

    def learn(self, batch):
        self.sales += (batch.choices == 0).sum()
        self.customers += len(batch.choices)
        if self.customers == 100:
            self.price = 20 if self.sales > 0.5 else 5


class Boastful(Unscaled):
    @staticmethod
    def guarantees(epsilon):
        return {"epsilon": "tiny"}
