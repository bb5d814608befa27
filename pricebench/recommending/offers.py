"""Teaches a learner the log, and asks it for an offer in each context."""

from typing import Any

import numpy as np

from pricebench.algorithms.priming import belief_draws, prime
from pricebench.algorithms.protocol import Algorithm, Supervised, build_seller
from pricebench.arrays import Floats
from pricebench.environments.market import Market, Scenario
from pricebench.environments.settings.environment import Environment
from pricebench.fitting.evidence import as_sales
from pricebench.fitting.likelihood import logit_chances
from pricebench.logs.log import SalesLog
from pricebench.offers.shop import PRICE, PROMOTION, Shop, blank_offers
from pricebench.recommending.audience import Audience, current_prices, encode
from pricebench.recommending.constraints import narrowed, windows
from pricebench.recommending.proposal import propose
from pricebench.recommending.settings import RecommendSettings
from pricebench.streams import Purpose

DRAWS = 4000
BATCH_SIZE = 100  # the learner is asked once, so this only sizes its buffers


def next_offers(
    log: SalesLog,
    share: float | None,
    environment: Environment,
    audience: Audience,
    settings: RecommendSettings,
) -> list[dict[str, Any]]:
    """One offer for each of the audience's contexts, all from one draw of the beliefs."""
    # The log's length picks the random stream: a call repeats, and a longer log explores afresh.
    market = Market(Scenario(environment, settings.horizon, settings.seed), replication=len(log))
    seller, shop = build_seller(market, BATCH_SIZE, knows_demand=False), market.shop
    current = current_prices(log, audience)
    limits = windows(shop, log.products, current, settings.max_move)
    sales = as_sales(log, encode(log.contexts, len(log)).values, share)
    algorithm = prime(settings.algorithm.build(seller), sales)
    rng, described = market.stream(Purpose.CHOICES), []
    for label, context, window, before in zip(*audience, limits, current, strict=True):
        offer = blank_offers(products=len(log.products))
        while True:
            policy = algorithm.policy if isinstance(algorithm, Supervised) else algorithm
            with narrowed(shop, window):
                if propose(policy, context, offer) > 0:
                    break
            assert isinstance(algorithm, Supervised)
            algorithm = Supervised(algorithm.revise(0), algorithm.revise)
        described.append(
            {
                "context": label,
                "prices": offer[PRICE].tolist(),
                "promotion": offer[PROMOTION].tolist(),
                "current_prices": [None if np.isnan(x) else x for x in before.tolist()],
                **_forecast(algorithm, context, offer, shop, rng),
            }
        )
    return described


def _forecast(
    algorithm: Algorithm, context: Floats, offer: Floats, shop: Shop, rng: np.random.Generator
) -> dict[str, Any]:
    """Each product's share and the expected profit per customer, with its 95% interval."""
    alpha, beta, gamma = belief_draws(algorithm, context, DRAWS, rng).transpose(1, 0, 2)
    utilities = alpha - beta * offer[PRICE] + gamma * offer[PROMOTION]
    chances, _ = logit_chances(utilities.T, has_outside=True)
    profits = (offer[PRICE] - shop.cost) @ chances - shop.lifetime_value
    low, high = np.quantile(profits, [0.025, 0.975])
    shares = chances.mean(axis=1).tolist()
    return {"shares": shares, "profit": profits.mean(), "profit_low": low, "profit_high": high}
