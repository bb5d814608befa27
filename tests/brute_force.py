"""Plain NumPy demand and promotion sets, which share no code with the kernels."""

import itertools

import numpy as np
from scipy.special import softmax


def logit_chances(alpha, beta, gamma, prices, promotion, on_sale=True):
    """Each product's chance, (..., K)."""
    utilities = np.where(on_sale, alpha - beta * np.asarray(prices) + gamma * promotion, -np.inf)
    return softmax(np.insert(utilities, 0, 0, axis=-1), axis=-1)[..., 1:]


def mixture_profit(types, weights, prices, promotion, cost=0, on_sale=True):
    """Profit per customer, (...,), from `types`, (C, 3, K), at `prices`, (..., K)."""
    return sum(
        weight * (logit_chances(*own, prices, promotion, on_sale) * (prices - cost)).sum(axis=-1)
        for weight, own in zip(weights, types, strict=True)
    )


def promotion_vectors(section, products):
    if section["type"] == "menu":
        return np.array([[0] * products, *section["vectors"]], float)
    if section["type"] == "box":
        return np.array(list(itertools.product([0, section["budget"]], repeat=products)), float)
    levels = section.get("levels", [section["budget"]] if "budget" in section else [])
    # A slot that goes past the last product stays empty.
    takers = np.array(list(itertools.permutations(range(products + len(levels)), len(levels))))
    return np.unique(np.array(levels) @ (takers[..., None] == np.arange(products)), axis=0)


def crossed(axes):
    """Every combination of the axes' values, (N, K)."""
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))


def random_promotions(rng, products):
    levels = rng.uniform(0.2, 2, 3).round(2).tolist()
    return [
        {"type": "none"},
        {"type": "simplex", "budget": levels[0]},
        {"type": "box", "budget": levels[0]},
        {"type": "slots", "levels": levels[: rng.integers(2, 4)]},
        {"type": "menu", "vectors": rng.choice([0, *levels], (4, products)).tolist()},
    ][rng.integers(5)]


def logit_demand(alpha, beta, gamma=0, kind="logit", **keys):
    rows = {"alpha": alpha, "beta": beta, "gamma": gamma} | keys
    return {"type": kind} | {name: np.asarray(row).tolist() for name, row in rows.items()}


def valuation_demand(kind, shift=None, **keys):
    return {"type": "valuation", "distribution": {"type": kind} | keys, "shift": shift}
