"""Logit coefficients as a function of a context's inputs, and their derivatives.

Each of alpha, beta and gamma is a weighted sum of F features. Without a hidden layer the features
are the inputs: the constant 1 alone for `constant`, the context for `linear`. With one they are 1
and its sigmoid units. The P parameters are the weights, (F, 3, K), and then the hidden layers',
(layers, hidden, I), both flattened.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pricebench.arrays import Floats, Ints
from pricebench.compiled import kernel_methods
from pricebench.offers.shop import PRICE, PROMOTION

u64 = np.uint64  # unsigned indices spare Numba's check for negative ones


@kernel_methods
class Model(NamedTuple):
    hidden: int  # units per hidden layer; 0 for none
    layers: int  # 1 where alpha, beta and gamma share a hidden layer, else 3
    features: Floats  # (3, F), from the last `evaluate`
    coefficients: Floats  # (3, K), from the last `evaluate`
    loadings: Floats  # (3, K): the weights of the sum that `differentiate` takes
    # The result of `differentiate`: per product, its nonzero derivatives and their parameters.
    slopes: Floats  # (K, most)
    places: NDArray[np.uint64]  # (K, most), ascending
    lengths: Ints  # (K,)

    def evaluate(self, theta: Floats, inputs: Floats) -> None:
        """Fill `features` and `coefficients`."""
        features, coefficients = self.features, self.coefficients
        products = coefficients.shape[1]
        for head in range(3):
            coefficients[head] = 0.0
            for feature in range(features.shape[1]):
                if self.hidden == 0:
                    value = inputs[feature]
                elif feature == 0:
                    value = 1.0
                elif head >= self.layers:
                    value = features[0, feature]
                else:
                    start, total = self.unit_start(head, feature, inputs.size), 0.0
                    for index in range(inputs.size):
                        total += theta[u64(start + index)] * inputs[index]
                    value = 1 / (1 + math.exp(-total))
                features[head, feature] = value
                if value:
                    start = (3 * feature + head) * products
                    for product in range(products):
                        coefficients[head, product] += value * theta[u64(start + product)]

    def unit_start(self, layer: int, feature: int, inputs: int) -> int:
        """Where the weights of a hidden unit begin among the parameters."""
        return self.output_weights() + (layer * self.hidden + feature - 1) * inputs

    def output_weights(self) -> int:
        """How many parameters come before the hidden layers'."""
        return self.coefficients.size * self.features.shape[1]

    def load_utilities(self, offer: Floats) -> None:
        """Set `loadings` so that `differentiate` gives the derivatives of the utilities."""
        for product in range(offer.shape[1]):
            self.loadings[0, product] = 1.0
            self.loadings[1, product] = -offer[PRICE, product]
            self.loadings[2, product] = offer[PROMOTION, product]

    def differentiate(self, theta: Floats, inputs: Floats) -> None:
        """After `evaluate`: derivatives of each product's coefficients, summed by `loadings`."""
        features, loadings, slopes, places = self.features, self.loadings, self.slopes, self.places
        products = loadings.shape[1]
        for product in range(products):
            length = 0
            for feature in range(features.shape[1]):
                if not (self.hidden or features[0, feature]):
                    continue  # most indicators are 0
                for head in range(3):
                    slope = features[head, feature] * loadings[head, product]
                    slopes[product, u64(length)] = slope
                    places[product, u64(length)] = (3 * feature + head) * products + product
                    length += slope != 0
            for layer in range(self.layers):
                for feature in range(1, self.hidden + 1):
                    pull = 0.0
                    for head in range(layer, 3, self.layers):
                        weight = theta[u64((3 * feature + head) * products + product)]
                        pull += weight * loadings[head, product]
                    if pull:
                        pull *= features[layer, feature] * (1 - features[layer, feature])
                        start = self.unit_start(layer, feature, inputs.size)
                        for index in range(inputs.size):
                            slopes[product, u64(length + index)] = pull * inputs[index]
                            places[product, u64(length + index)] = start + index
                        length += inputs.size
            self.lengths[product] = length

    def response(self, product: int, shift: Floats) -> float:
        """After `differentiate`: the product's first-order change when the parameters shift."""
        total = 0.0
        for index in range(self.lengths[product]):
            total += self.slopes[product, index] * shift[self.places[product, index]]
        return total

    def add_derivative(self, product: int, factor: float, target: Floats) -> None:
        """After `differentiate`: add a multiple of the product's derivatives to `target`, (P,)."""
        for index in range(self.lengths[product]):
            target[self.places[product, index]] += factor * self.slopes[product, index]

    def add_square(self, product: int, factor: float, matrix: Floats) -> None:
        """After `differentiate`: add a multiple of their outer product to an upper triangle."""
        slopes, places = self.slopes[product], self.places[product]
        for second in range(self.lengths[product]):
            scaled, column = factor * slopes[second], places[second]
            for first in range(second + 1):
                matrix[places[first], column] += scaled * slopes[first]


def build_model(products: int, inputs: int, hidden: int = 0, layers: int = 3) -> Model:
    layers = layers if hidden else 0
    features = hidden + 1 if hidden else inputs
    most = 3 * features + layers * hidden * inputs
    return Model(
        hidden,
        layers,
        features=np.zeros((3, features)),
        coefficients=np.zeros((3, products)),
        loadings=np.zeros((3, products)),
        slopes=np.zeros((products, most)),
        places=np.zeros((products, most), np.uint64),
        lengths=np.zeros(products, np.int64),
    )


def hidden_parameters(model: Model) -> int:
    return model.slopes.shape[1] - model.features.size
