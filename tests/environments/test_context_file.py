"""Contexts from a user's file."""

import numpy as np
import pytest

from pricebench import InputError
from tests.sales import save
from tests.support import simulate

FILE = "Customers\n\nname;Age;spend\nAda;1;0,5\nBo;2;1,5\nCy;3;2,5\n"
ROWS = np.array([[1, 0.5], [2, 1.5], [3, 2.5]])


def contexts_met(path, replication=0, **keys):
    environment = {
        "contexts": {"type": "csv", "path": str(path), "columns": ["age", "spend"]} | keys,
        "demand": {"type": "logit", "alpha": [[1, 0]], "beta": [[0.1, 0.1]]},
        "price_range": [0, 10],
    }
    return simulate("random", environment, replication, horizon=600, batch_size=1).contexts


def test_replay_plays_the_rows_in_order_and_starts_over(tmp_path):
    assert (contexts_met(save(FILE, tmp_path), mode="replay") == np.tile(ROWS, (200, 1))).all()


def test_resampling_draws_rows_evenly_and_afresh(tmp_path):
    first, second = (contexts_met(save(FILE, tmp_path), replication) for replication in (0, 1))
    rows, counts = np.unique(first, axis=0, return_counts=True)
    assert (rows == ROWS).all()
    assert np.abs(counts - 200).max() < 4 * np.sqrt(600 * 2 / 9)
    assert (first != second).any()


def test_a_bad_cell_is_named(tmp_path):
    with pytest.raises(InputError, match=r"sales\.csv, row 5, column 'Age': 'two' is not"):
        contexts_met(save(FILE.replace(";2;", ";two;"), tmp_path))
