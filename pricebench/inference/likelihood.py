"""The negative log-likelihood of rows of sales under a model, and its first two derivatives."""

import math
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel_methods
from pricebench.inference.inputs import Encoder
from pricebench.inference.linear_algebra import Algebra, build_algebra
from pricebench.inference.model import Model
from pricebench.logit.choice import fill_utilities, surprise
from pricebench.offers.sales import Sales, empty_sales

SQUARES_PER_CALL = 32  # rank-one terms are gathered, since BLAS is far faster on several


@kernel_methods
class Likelihood(NamedTuple):
    model: Model
    encoder: Encoder
    algebra: Algebra
    rows: Sales  # its contexts are the model's inputs
    utilities: Floats  # (K,), from the last `predict`
    chances: Floats  # (K + 1,), from the last `predict`
    squares: Floats  # (SQUARES_PER_CALL, P) scratch

    def append(self, sales: Sales) -> None:
        rows = self.rows
        for row in range(sales.size[0]):
            place = rows.size[0]
            self.encoder.encode(sales.contexts[row], rows.contexts[place])
            copy(sales.offers[row], rows.offers[place])
            copy(sales.counts[row], rows.counts[place])
            rows.size[0] += 1

    def predict(self, theta: Floats, row: int) -> tuple[float, float]:
        """A row's negative log-likelihood and customers; readies its chances and derivatives."""
        model, inputs, offer = self.model, self.rows.contexts[row], self.rows.offers[row]
        model.evaluate(theta, inputs)
        model.load_utilities(offer)
        model.differentiate(theta, inputs)
        fill_utilities(model.coefficients, offer, self.utilities)
        return surprise(self.utilities, self.rows.counts[row], self.chances)

    def add_gradient(self, theta: Floats, first: int, gradient: Floats) -> float:
        """Add the gradient of the rows from `first` on, and return their value."""
        total = 0.0
        for row in range(first, self.rows.size[0]):
            value, customers = self.predict(theta, row)
            total += value
            for product in range(self.utilities.size):
                residual = customers * self.chances[product] - self.rows.counts[row, product]
                self.model.add_derivative(product, residual, gradient)
        return total

    def add_information(self, theta: Floats, first: int, matrix: Floats) -> None:
        """Add the Fisher information of the rows from `first` on to an upper triangle.

        A row's is the covariance of its chosen product's derivatives. Without a hidden layer
        that is the exact Hessian.
        """
        last = self.rows.size[0]
        for start in range(first, last, SQUARES_PER_CALL):
            means = self.squares[: min(last - start, SQUARES_PER_CALL)]
            means[:] = 0.0
            for index in range(len(means)):
                _, customers = self.predict(theta, start + index)
                root = math.sqrt(customers)
                for product in range(self.utilities.size):
                    self.model.add_derivative(product, root * self.chances[product], means[index])
                    self.model.add_square(product, customers * self.chances[product], matrix)
            self.algebra.subtract_squares(means, matrix)


def build_likelihood(model: Model, encoder: Encoder, parameters: int, capacity: int) -> Likelihood:
    products = model.lengths.size
    return Likelihood(
        model,
        encoder,
        build_algebra(parameters),
        empty_sales(capacity, encoder.width(), products),
        utilities=np.zeros(products),
        chances=np.zeros(products + 1),
        squares=np.zeros((SQUARES_PER_CALL, parameters)),
    )
