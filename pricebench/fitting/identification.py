"""The ways in which data fail to give an estimate, each worded with its product and cause."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError, first_few
from pricebench.fitting.design import Design, Term

SINGULAR = 1e-11  # of a parameter's own sum of squares
MAX_NAMED = 6


class NoEstimate(InputError):
    """The data do not support this model. Another might work."""


def require_identified(design: Design, information: Floats, free: np.ndarray) -> None:
    """Refuse a model in which some change of parameters would leave every prediction as it is."""
    units = np.sqrt(_sizes(design))[free]
    strengths, directions = np.linalg.eigh(information[np.ix_(free, free)] / units / units[:, None])
    loose = np.flatnonzero(free)[(directions[:, strengths < SINGULAR] ** 2).sum(axis=1) > 1e-6]
    if not loose.size:
        return
    log = design.log
    controls = [design.terms[place].name for place in loose if place >= design.first_control]
    terms = [design.terms[place] for place in loose if place < design.first_control]
    if controls:
        cause = f"the control {listed(controls)} never varies, or only in step with other columns"
        raise NoEstimate(f"{log.source}: {cause}, so its effect cannot be told from theirs.")
    for kind, what in (("beta", "price"), ("gamma", "promotion")):
        if owners := [term for term in terms if term.name == kind]:
            values = log.prices if kind == "beta" or log.promotions is None else log.promotions
            is_fixed = all(
                np.ptp(values[place, log.on_sale[place]]) == 0
                for place, product in enumerate(log.products)
                if any(term.product in (product, None) for term in owners)
            )
            within = ", or not at all within some context" if design.dimension > 1 else ""
            cause = "never changes" if is_fixed else f"moves only in step with others{within}"
            raise NoEstimate(
                f"{log.source}: the {what} of {_products_of(owners)} {cause}, "
                "so the data cannot tell its effect."
            )
    raise NoEstimate(
        f"{log.source}: {_products_of(terms)} is not on sale beside the other products"
        f"{' in every context' if design.dimension > 1 else ''}, so they cannot be compared."
    )


def separation(design: Design, runaway: Floats) -> NoEstimate:
    """`runaway`, (P,), is the direction in which the likelihood rises for ever."""
    log = design.log
    places = np.flatnonzero(~(np.abs(runaway) < 0.05 * np.abs(runaway).max()))
    terms = [design.terms[place] for place in places if place < design.first_control]
    controls = [design.terms[place].name for place in places if place >= design.first_control]
    kinds = {term.name for term in terms}
    if controls:
        cause = f"the control {listed(controls)} predicts some choices perfectly"
    elif design.dimension > 1:
        cause = f"in some context, the choice of {_products_of(terms)} is predicted perfectly"
    else:
        what = "price" if "beta" in kinds else "promotion" if "gamma" in kinds else "availability"
        cause = f"the {what} of {_products_of(terms)} predicts its sales perfectly"
    return NoEstimate(f"{log.source}: {cause} (separation), so no finite estimate exists.")


def _products_of(terms: list[Term]) -> str:
    products = [term.product for term in terms if term.product is not None]
    return listed(products) if products else "every product"


def listed(labels: list[str]) -> str:
    return first_few([f"'{label}'" for label in dict.fromkeys(labels)], MAX_NAMED)


def _sizes(design: Design) -> Floats:
    """Each parameter's sum of squared features, (P,), and never 0."""
    sizes = np.zeros(design.size)
    for rows, features in design.chunks():
        sizes += design.gradient(features**2, design.log.on_sale[:, rows].astype(float))
    return np.where(sizes > 0, sizes, 1)
