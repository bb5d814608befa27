"""The best offer so far, or now and then a random one."""

import math
from typing import Any, NamedTuple

import numpy as np

from pricebench.algorithms.protocol import Seller
from pricebench.algorithms.settings.bandits import EpsilonGreedySettings
from pricebench.algorithms.tally import Tally, menu_tally
from pricebench.arrays import Floats
from pricebench.compiled import counters, kernel_methods
from pricebench.offers.sales import Sales

SCHEDULES = ("constant", "inverse", "cube-root")
CONSTANT, INVERSE, CUBE_ROOT = range(3)


@kernel_methods
class EpsilonGreedy(NamedTuple):
    tally: Tally
    schedule: int
    epsilon: float
    rng: np.random.Generator
    state: Any

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        state, coin = self.state, self.rng.random()
        # The chance only falls, so a coin above its last value needs no fresh one.
        if coin < state.chance:
            state.chance = self.chance_to_explore(customer + 1)
        arm = state.leader
        if coin < state.chance or arm < 0:
            arm = int(self.rng.random() * len(self.tally.menu))
        self.tally.put_arm(arm, offer)
        return customer + 1

    def learn(self, sales: Sales, customers: int) -> bool:
        self.tally.add_sales(sales)
        self.state.leader = self.tally.best_arm()
        return False

    def chance_to_explore(self, t: int) -> float:
        if self.schedule == CUBE_ROOT:
            t = max(t, 3)  # where ln t / t starts to fall
            return self.epsilon * (len(self.tally.menu) * math.log(t) / t) ** (1 / 3)
        return self.epsilon / t if self.schedule == INVERSE else self.epsilon


def build_epsilon_greedy(section: EpsilonGreedySettings, seller: Seller) -> EpsilonGreedy:
    schedule = section.schedule or ("cube-root" if section.epsilon is None else "constant")
    usual = 0.1 if schedule == "constant" else 1.0
    return EpsilonGreedy(
        menu_tally(section, seller),
        SCHEDULES.index(schedule),
        usual if section.epsilon is None else section.epsilon,
        seller.rng,
        counters(leader=-1, chance=1.0),
    )
