"""Greedy, M3P and Thompson sampling: fit a model, pick a parameter vector, play its best offer."""

import math
from typing import Any, NamedTuple

import numpy as np

from pricebench.algorithms.pacing import Pacer, build_pacer
from pricebench.algorithms.protocol import BATCH_END, Seller
from pricebench.algorithms.settings import learners as settings
from pricebench.arrays import Floats
from pricebench.compiled import counters, kernel, kernel_methods
from pricebench.inference.exact_langevin import ExactLangevin, starting_point
from pricebench.inference.inputs import raw_inputs, standard_inputs
from pricebench.inference.langevin import Langevin, build_langevin
from pricebench.inference.laplace import Laplace
from pricebench.inference.likelihood import build_likelihood
from pricebench.inference.model import build_model
from pricebench.inference.posterior import HISTORY_ROWS, Posterior, build_posterior
from pricebench.inference.priors import SlopeFloor, relative_prior, ridge_prior
from pricebench.inference.settings import RidgePrior
from pricebench.logit.choice import ALPHA, BETA
from pricebench.logit.optimum import best_logit_offer
from pricebench.offers.sales import Sales
from pricebench.offers.shop import Shop

Sampler = Laplace | Langevin | ExactLangevin


@kernel_methods
class Learner(NamedTuple):
    shop: Shop
    pacer: Pacer
    posterior: Posterior
    sampler: Sampler
    floor: SlopeFloor
    round_length: int  # M3P's random offers per round; 0 for the others
    theta: Floats  # (P,): the parameter vector in play
    inputs: Floats  # (I,) scratch
    state: Any

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        state, likelihood = self.state, self.posterior.likelihood
        if customer >= state.exploit_until:
            state.rounds += 1
            state.explore_until = customer + self.round_length
            state.exploit_until = state.explore_until + state.rounds
            state.needs_draw = True
        if customer < state.explore_until:
            self.shop.draw_offer(self.posterior.rng, offer)
            return customer + 1
        if state.needs_draw:
            self.sampler.draw(self.posterior, self.theta)
            state.needs_draw = False
        likelihood.encoder.encode(context, self.inputs)
        likelihood.model.evaluate(self.theta, self.inputs)
        believed = likelihood.model.coefficients
        raise_slopes(believed, self.floor)
        guess = state.profit if math.isfinite(state.profit) else 0.0
        state.profit = best_logit_offer(believed, self.shop, self.pacer.cost, guess, offer)
        return state.exploit_until

    def learn(self, sales: Sales, customers: int) -> bool:
        self.sampler.observe(self.posterior, sales, self.state.head_start + customers)
        self.pacer.pace(customers)
        # M3P keeps its estimate for a whole round.
        self.state.needs_draw |= self.round_length == 0
        return customers >= self.state.revise_at


@kernel
def raise_slopes(coefficients: Floats, floor: SlopeFloor) -> None:
    """Make believed demand fall with price, or a stray draw would see no limit to profit."""
    for product in range(floor.value.size):
        if coefficients[BETA, product] < floor.trigger[product]:
            rise = floor.value[product] - coefficients[BETA, product]
            coefficients[BETA, product] += rise
            coefficients[ALPHA, product] += rise * floor.pivot[product] - floor.drop


def build_learner(section: settings.LearnerSettings, seller: Seller) -> Learner:
    model = section.model_for(seller.has_contexts)
    posterior, floor = _build_beliefs(section, model, seller)
    sampler = _build_sampler(section, model, seller, posterior)
    dimension = 1 if model == "constant" else seller.dimension
    round_length = dimension * len(seller.products) * isinstance(section, settings.M3pSettings)
    return assemble_learner(seller, posterior, sampler, floor, section.random_offers, round_length)


def assemble_learner(
    seller: Seller,
    posterior: Posterior,
    sampler: Sampler,
    floor: SlopeFloor,
    random_offers: int = 0,
    round_length: int = 0,
) -> Learner:
    return Learner(
        seller.shop,
        build_pacer(seller),
        posterior,
        sampler,
        floor,
        round_length,
        theta=np.zeros_like(posterior.mode),
        inputs=np.zeros(posterior.likelihood.encoder.width()),
        state=counters(
            explore_until=random_offers,
            exploit_until=random_offers if round_length else BATCH_END,
            rounds=0,
            head_start=0,  # customers in a log that it learned from beforehand
            revise_at=BATCH_END,
            needs_draw=True,
            profit=0.0,
        ),
    )


def _build_beliefs(
    section: settings.LearnerSettings, kind: str, seller: Seller
) -> tuple[Posterior, SlopeFloor]:
    if kind == "constant":
        encoder = raw_inputs(0, intercept=True)
    elif isinstance(section.prior, RidgePrior):
        encoder = raw_inputs(seller.dimension, intercept=kind == "network")
    else:
        encoder = standard_inputs(seller.population)
    hidden, layers = section.hidden * (kind == "network"), 1 if section.layers == "shared" else 3
    model = build_model(len(seller.products), encoder.width(), hidden, layers)
    if isinstance(section.prior, RidgePrior):
        prior, floor = ridge_prior(model, section.prior.precision, kind != "constant")
    else:
        prior, floor = relative_prior(model, seller.shop, section.prior.scale)
    capacity = HISTORY_ROWS + (seller.horizon if section.keeps_every_sale else seller.batch_size)
    likelihood = build_likelihood(model, encoder, prior.mean.size, capacity)
    return build_posterior(likelihood, prior, seller.rng), floor


def _build_sampler(
    section: settings.LearnerSettings, model: str, seller: Seller, posterior: Posterior
) -> Sampler:
    match section:
        case settings.LangevinSettings(gradient="exact"):
            start = starting_point(model, posterior)
            return ExactLangevin(
                section.inverse_temperature, section.steps, section.step_size, start
            )
        case settings.LangevinSettings():
            return build_langevin(posterior, section.inverse_temperature, seller.batch_size)
        case settings.LaplaceSettings():
            return Laplace(section.scale)
    return Laplace(0.0)
