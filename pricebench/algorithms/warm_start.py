"""Reads the log behind `warm_start:` as sales in an environment."""

import logging
import re
from functools import lru_cache

from pricebench.algorithms.settings.warm_start import WarmStart
from pricebench.errors import InputError
from pricebench.fitting.evidence import as_sales
from pricebench.fitting.levels import stated_share
from pricebench.logs.matching import named_contexts, with_products
from pricebench.logs.reading import read_log
from pricebench.offers.sales import Sales
from pricebench.settings import Problem
from pricebench.tables.table import parse_table


@lru_cache(maxsize=4)
def read_sales(section: WarmStart, products: tuple[str, ...], contexts: tuple[str, ...]) -> Sales:
    """`products` and `contexts` are the environment's labels."""
    try:
        log = read_log(parse_table(section.path.content, str(section.path.path)), section)
        share = stated_share(log, section)
        log = with_products(log, list(products))
        sales = as_sales(log, named_contexts(log, list(contexts)), share)
    except InputError as error:
        raise Problem(_with_keys(str(error)), "warm_start") from None
    for note in log.assumptions:
        logging.getLogger(__name__).info("Warm start from %s: %s", log.source, _with_keys(note))
    return sales


def _with_keys(message: str) -> str:
    """The reader speaks of `fit`'s flags, which are keys here."""
    return re.sub(r" --([a-z-]+)", lambda flag: f" '{flag[1].replace('-', '_')}'", message)
