"""Student's t distribution. Importing SciPy's would add a quarter of a second to every run."""

import math
from functools import cache
from itertools import count


def tail(t: float, degrees: int) -> float:
    """The chance of a value above `t`."""
    if t < 0:
        return 1 - tail(-t, degrees)
    half, square = degrees / 2, min(t, 1e150) ** 2
    near, far = square / (degrees + square), degrees / (degrees + square)
    if far < (half + 1) / (half + 2.5):  # where the continued fraction converges fast
        return _incomplete_beta(half, 0.5, far) / 2
    return (1 - _incomplete_beta(0.5, half, near)) / 2


@cache
def critical(chance: float, degrees: int) -> float:
    """The value whose `tail` is `chance`, for a chance below one half."""
    low, high = 1e-9, 1e18
    while high > low * (1 + 1e-12):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if tail(middle, degrees) > chance else (low, middle)
    return high


def _incomplete_beta(a: float, b: float, x: float) -> float:
    """The regularised function, by Lentz's method on its continued fraction."""
    if not x:
        return 0.0
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        fraction *= upper * lower
        if not abs(upper * lower - 1) > 1e-15:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
