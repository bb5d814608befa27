"""Teaches a learner the log, and asks it for an offer in each context."""

from typing import Any

import numpy as np

from pricebench.algorithms.priming import belief_draws, prime
from pricebench.algorithms.protocol import Policy, Supervised, build_seller
from pricebench.arrays import Floats
from pricebench.compiled import entry, specialise
from pricebench.environments.market import Market, Scenario
from pricebench.environments.settings.environment import Environment
from pricebench.fitting.evidence import as_sales
from pricebench.fitting.likelihood import logit_chances
from pricebench.logs.log import SalesLog
from pricebench.offers.sales import Sales
from pricebench.offers.shop import PRICE, PROMOTION, Shop, blank_offers
from pricebench.recommending.audience import Audience, current_prices, describe_prices, encode
from pricebench.recommending.constraints import windows
from pricebench.recommending.settings import MAX_BATCH, RecommendSettings
from pricebench.streams import Purpose

DRAWS = 2000
BATCH_SIZE = 100  # unless the log has periods to tell it


def next_offers(
    log: SalesLog,
    share: float | None,
    environment: Environment,
    audience: Audience,
    settings: RecommendSettings,
) -> list[dict[str, Any]]:
    """One offer for each of the audience's contexts, all from one state of the beliefs."""
    # The log's length picks the random stream: a call repeats, and a longer log explores afresh.
    market = Market(Scenario(environment, settings.horizon, settings.seed), replication=len(log))
    shop, current = market.shop, current_prices(log, audience)
    limits = windows(shop, log.products, current, settings.max_move)
    sales = as_sales(log, encode(log.contexts, len(log)).values, share)
    batch_size = settings.batch_size or _usual_batch(log, sales)
    seller = build_seller(market, batch_size, knows_demand=False)
    algorithm = prime(settings.algorithm.build(seller), sales)

    policy = algorithm.policy if isinstance(algorithm, Supervised) else algorithm
    offers = blank_offers(len(audience.labels), products=len(log.products))
    propose = specialise(_propose, policy, audience.contexts[0], offers[0])
    for context, window, offer in zip(audience.contexts, limits, offers, strict=True):
        # The prior has been set from the whole range, so this confines only the offer.
        shop.low[:], shop.high[:] = window
        propose(policy, context, offer)
    log.assumptions += describe_prices(log, offers[:, PRICE], shop.cost)
    if settings.algorithm.type != "greedy":
        log.assumptions.append(
            "This offer may give up some profit to learn; --algorithm greedy gives up none."
        )
    beliefs = belief_draws(algorithm, audience.contexts, DRAWS, market.stream(Purpose.CHOICES))
    return [
        {
            "context": label,
            "prices": offer[PRICE].tolist(),
            "promotion": offer[PROMOTION].tolist(),
            "current_prices": [None if np.isnan(x) else x for x in before.tolist()],
            **_forecast(draws, offer, shop),
        }
        for label, offer, before, draws in zip(
            audience.labels, offers, current, beliefs, strict=True
        )
    ]


def _usual_batch(log: SalesLog, sales: Sales) -> int:
    """What a period of aggregate sales is worth in customers."""
    if not (log.is_aggregate and len(log)):
        return BATCH_SIZE
    return int(np.clip(sales.counts.sum() / len(np.unique(log.periods)), 1, MAX_BATCH))


@entry
def _propose(policy: Policy, context: Floats, offer: Floats) -> None:
    """As for the first customer of a batch."""
    policy.propose(0, context, offer)


def _forecast(draws: Floats, offer: Floats, shop: Shop) -> dict[str, Any]:
    """Each product's share and the expected profit per customer, with its 95% interval."""
    alpha, beta, gamma = draws
    utilities = alpha - beta * offer[PRICE, :, None] + gamma * offer[PROMOTION, :, None]
    chances, _ = logit_chances(utilities, has_outside=True)
    profits = np.sort((offer[PRICE] - shop.cost) @ chances - shop.lifetime_value)
    return {
        "shares": chances.mean(axis=1).tolist(),
        "profit": profits.mean(),
        "profit_low": profits[DRAWS // 40],
        "profit_high": profits[-DRAWS // 40 - 1],
    }
