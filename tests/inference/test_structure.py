import itertools

import numpy as np
import pytest

from pricebench.environments.contexts import Population
from pricebench.inference.calls import inputs_of
from pricebench.inference.structure import grouped_inputs


def population(contexts):
    return Population(np.array(contexts, float), np.full(len(contexts), 1 / len(contexts)))


@pytest.mark.parametrize("count", [2, 5, 8])
def test_clusters_are_found_in_any_units(count):
    rng = np.random.default_rng(count)
    labels = rng.integers(count, size=2000)
    first, *others, last = itertools.product([0, 1], repeat=4)
    corners = np.array([first, last, *rng.permutation(others)])  # no column is noise alone
    contexts = rng.normal(corners[labels], 0.1) * [1, 1e5, 1, 1]
    encoder = grouped_inputs(population(contexts), products=3)
    found = inputs_of(encoder, contexts)[:, 5:].argmax(axis=1)
    assert len(encoder.centers) == len(set(zip(labels, found, strict=True))) == count


def test_no_groups_where_a_line_says_all():
    cloud = np.random.default_rng(0).uniform(size=(2000, 3))
    for contexts in (cloud, np.eye(4), [[1.0]]):
        assert len(grouped_inputs(population(contexts), products=3).centers) == 0


def test_crossed_categories_get_a_group_for_each_cell():
    cells = [[*row, *column] for row in np.eye(3) for column in np.eye(2)]
    assert len(grouped_inputs(population(cells), products=3).centers) == 6
