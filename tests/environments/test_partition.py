import numpy as np
import pytest

from pricebench.environments.contexts import Population
from pricebench.environments.partition import k_means, nearest, partition_of


def equal_weights(contexts):
    return Population(contexts, np.full(len(contexts), 1 / len(contexts)))


def test_finds_separate_clusters_whatever_the_units():
    rng = np.random.default_rng(0)
    centers = np.array([[0.0, 0], [0, 5], [5, 0]])
    points = rng.normal(centers.repeat([100, 200, 300], axis=0), 0.2)
    for units, origin in (([1, 1], 0), ([1e-3, 1e4], 1e6)):
        partition = partition_of(equal_weights(points * units + origin), 3)
        order = np.argsort(partition.weights)
        assert partition.weights[order] == pytest.approx([1 / 6, 2 / 6, 3 / 6])
        assert (partition.centers[order] - origin) / units == pytest.approx(centers, abs=0.1)


def test_each_center_is_the_weighted_mean_of_its_group():
    rng = np.random.default_rng(1)
    points, weights = rng.random((60, 2)), rng.dirichlet(np.ones(60))
    centers, shares = k_means(Population(points, weights), 5)
    members = nearest(centers, points)
    for group, center in enumerate(centers):
        own = members == group
        assert center == pytest.approx(np.average(points[own], 0, weights[own]))
        assert shares[group] == pytest.approx(weights[own].sum())


def test_segments_stay_apart():
    partition = partition_of(Population(np.eye(3), np.array([0.98, 0.01, 0.01])), 8)
    assert np.array_equal(partition.centers, np.eye(3))


def test_repeated_points_give_fewer_groups():
    assert len(k_means(equal_weights(np.eye(2).repeat(10, axis=0)), 5).weights) == 2
