"""Sets what an algorithm promises beside what it does."""

import logging
from copy import deepcopy
from numbers import Real
from typing import Any

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.algorithms.settings.fpm import FpmSettings
from pricebench.algorithms.settings.plugin import PluginSettings
from pricebench.auditing.learner import sampled_learner_epsilon
from pricebench.auditing.quotes import exact_quote_epsilon, sampled_quote_epsilon
from pricebench.auditing.stage import Stage
from pricebench.errors import InputError, RunError
from pricebench.experiment.description import Experiment

GUARANTEES = ("epsilon", "learner_epsilon")


def audit_algorithm(
    experiment: Experiment, section: AlgorithmSettings, quotes: int
) -> dict[str, Any]:
    """One row of the audit. None stands for no guarantee, or for chances that are unknown."""
    epsilon, learner_epsilon = _stated(section, experiment.environment.has_stock)
    stage = Stage(experiment, section)
    try:
        exact, sampled = exact_quote_epsilon(stage, quotes), sampled_quote_epsilon(stage, quotes)
        learner = sampled_learner_epsilon(stage, quotes)
    except RunError as error:
        raise RunError(f"{section.label} failed during the audit: {error}.") from None
    realized = max(exact or 0.0, sampled)
    pairs = ((epsilon, realized), (learner_epsilon, learner))
    return {
        "epsilon": epsilon,
        "realized_epsilon": realized,
        "learner_epsilon": learner_epsilon,
        "realized_learner_epsilon": learner,
        "exact_epsilon": exact,
        "sampled_epsilon": sampled,
        "refuted": any(stated is not None and not found <= stated for stated, found in pairs),
    }


def _stated(section: AlgorithmSettings, has_stock: bool) -> list[float | None]:
    if isinstance(section, FpmSettings):
        return [section.epsilon, section.learner_guarantee(has_stock)]
    claims = _plugin_claims(section) if isinstance(section, PluginSettings) else {}
    return [None if claims.get(name) is None else float(claims[name]) for name in GUARANTEES]


def _plugin_claims(section: PluginSettings) -> dict[str, Any]:
    """A key named `epsilon` is no claim by itself: it may as well be a chance to explore."""
    plugin = section.load()
    remedy = (
        "Give the class a static method guarantees(**keys) that returns a dict with a number for "
        "'epsilon', 'learner_epsilon' or both."
    )
    if not hasattr(plugin, "guarantees"):
        if section.arguments.keys() & GUARANTEES:
            logging.getLogger("pricebench").info(
                "%s states no guarantee. %s", section.label, remedy
            )
        return {}
    try:
        claims = plugin.guarantees(**deepcopy(section.arguments))
    except Exception as error:
        raise InputError(f"{section.label}: guarantees() raised {error!r}. {remedy}") from None
    if not isinstance(claims, dict) or not all(
        name in GUARANTEES and (value is None or (isinstance(value, Real) and float(value) >= 0))
        for name, value in claims.items()
    ):
        raise InputError(f"{section.label}: guarantees() returned {claims!r:.80}. {remedy}")
    return claims
