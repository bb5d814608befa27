"""What an estimator returns, and the arithmetic of its errors."""

from dataclasses import dataclass

import numpy as np

from pricebench.arrays import Floats
from pricebench.fitting.design import Design
from pricebench.fitting.identification import NoEstimate

NORMAL_QUANTILE = 1.959963984540054


@dataclass
class Estimate:
    design: Design
    values: Floats  # (P,)
    covariance: Floats  # (P, P); zero for parameters that were held at zero
    method: str
    statistics: dict[str, float]
    quantile: float = NORMAL_QUANTILE  # standard errors from the estimate to a 95% bound
    dispersion: float = 1.0  # the variance of one observation, on the scale of its information

    @property
    def errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance).clip(0))


def scaled_inverse(matrix: Floats, free: np.ndarray) -> Floats:
    """The inverse of the `free` rows and columns, with zeros elsewhere, whatever their units."""
    block = np.ix_(free, free)
    units = np.sqrt(np.abs(np.diag(matrix)[free]).clip(np.finfo(float).tiny))
    inverse = np.zeros_like(matrix)
    inverse[block] = np.linalg.inv(matrix[block] / units / units[:, None]) / units / units[:, None]
    return inverse


def cluster_correction(design: Design, observations: int, parameters: int) -> tuple[int, float]:
    """The number of clusters, and the usual small-sample factor on a clustered covariance."""
    assert design.log.clusters is not None
    clusters = len(np.unique(design.log.clusters[design.log.on_sale.any(axis=0)]))
    if clusters < 3 or observations <= parameters:
        raise NoEstimate(
            f"{design.log.source}: {observations:,} observations in {clusters} periods or groups "
            f"are too few to estimate {parameters:,} parameters and their errors."
        )
    return clusters, clusters / (clusters - 1) * (observations - 1) / (observations - parameters)


def student_quantile(clusters: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(clusters - 1, 0.975))
