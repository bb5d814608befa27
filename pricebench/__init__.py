"""Simulate adaptive pricing algorithms on a market and compare their regret.

The functions below load on first use, so that the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pricebench.errors import InputError, PricebenchError, RunError

if TYPE_CHECKING:
    from pricebench.api.audit import audit
    from pricebench.api.check import check
    from pricebench.api.fit import fit
    from pricebench.api.optimum import optimum
    from pricebench.api.recommend import recommend
    from pricebench.api.report import report
    from pricebench.api.run import read, run
    from pricebench.api.validate import validate

__version__ = "0.1.0"
__all__ = [
    "InputError", "PricebenchError", "RunError",
    "audit", "check", "fit", "optimum", "read", "recommend", "report", "run", "validate",
]  # fmt: skip

_MODULES = {"read": "run"}  # each other function has a module of its own name under `api`


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'pricebench' has no attribute '{name}'")
    return getattr(import_module(f"pricebench.api.{_MODULES.get(name, name)}"), name)


def __dir__() -> list[str]:
    return __all__
