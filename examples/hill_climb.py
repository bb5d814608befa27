import numpy as np


class HillClimb:
    """Scatter prices around a centre, and move the centre towards those that paid."""

    def __init__(self, setup, width=0.1, rate=0.003):
        self.setup, self.rate = setup, rate
        self.spread = width * (setup.high - setup.low)
        self.centre = (setup.low + setup.high) / 2

    def offer(self, context):
        prices = self.centre + self.spread * self.setup.rng.standard_normal(len(self.centre))
        return np.clip(prices, self.setup.low, self.setup.high), None  # None promotes nothing

    def learn(self, batch):
        slope = (batch.profits - batch.profits.mean()) @ (batch.prices - self.centre)
        self.centre += self.rate * slope / self.spread.max()
