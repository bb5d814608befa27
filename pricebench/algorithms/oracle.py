"""The best offer for each customer, from the true demand."""

from typing import NamedTuple

import numpy as np

from pricebench.algorithms.pacing import Pacer, build_informed_pacer
from pricebench.algorithms.protocol import BATCH_END, Seller, Supervised
from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel_methods
from pricebench.environments.demand import best_offer
from pricebench.environments.market import Block
from pricebench.offers.sales import Sales
from pricebench.offers.shop import ON_SALE, Shop


@kernel_methods
class Oracle(NamedTuple):
    shop: Shop
    pacer: Pacer
    block: Block  # its own copy of the customers whom the engine is serving
    solved: Floats  # (S, 3, K): each state's last best offer
    solved_cost: Floats  # (S, K): the cost that it was best for

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        block, cost = self.block, self.pacer.cost
        if customer >= block.first + block.states.size:
            return customer
        state = block.states[customer - block.first]
        solved, solved_cost, is_current = self.solved[state], self.solved_cost[state], True
        for product in range(cost.size):
            is_current &= solved_cost[product] == cost[product]
            is_current &= solved[ON_SALE, product] == offer[ON_SALE, product]
        if not is_current:
            best_offer(block.demand, state, self.shop, cost, offer)
            copy(offer, solved)
            copy(cost, solved_cost)
        copy(solved, offer)
        return BATCH_END

    def learn(self, sales: Sales, customers: int) -> bool:
        self.pacer.pace(customers)
        return False


def build_oracle(seller: Seller) -> Supervised:
    market = seller.market
    assert market
    pacer, blocks = build_informed_pacer(seller), market.blocks()

    def next_block(customers: int) -> Oracle:
        block = next(blocks)
        offers = market.best_outcomes(block.demand).offers.copy()
        costs = np.tile(seller.shop.cost + market.shadow_prices, (len(offers), 1))
        return Oracle(seller.shop, pacer, block, offers, costs)

    return Supervised(next_block(0), next_block)
