"""`run --log` writes the customers of a replication, in the form that `fit` reads."""

import numpy as np
import pandas as pd
import pytest

import pricebench
from pricebench import InputError
from tests.support import THREE_PRODUCTS

ONE_PRODUCT = {"demand": {"type": "logit", "alpha": 3, "beta": 0.5}, "price_range": [0, 8]}
SEGMENTS = ONE_PRODUCT | {
    "contexts": {"type": "segments", "weights": [1, 1]},
    "demand": {"type": "logit", "alpha": [[1, 2]], "beta": [[0.5, 0.3]]},
}


@pytest.fixture
def export(write_experiment, tmp_path):
    def run(file="log.csv", label=None, **keys):
        experiment, out = write_experiment(replications=1, **keys), tmp_path / "results"
        options = {"log": tmp_path / file, "log_algorithm": label, "overwrite": True}
        return tmp_path / file, pricebench.run(experiment, out, jobs=1, **options)

    return run


def test_the_log_earns_what_the_run_did(export):
    path, results = export(label="greedy", horizon=1005, environment=THREE_PRODUCTS | {"stock": 99})
    log = pd.read_csv(path, dtype={"choice": str})
    revenue = sum(log.loc[log["choice"] == x, f"price.{x}"].sum() for x in "123")
    assert len(log) == 1005
    assert log["price.1"].isna().any()  # sold out
    greedy = results.query("algorithm == 'greedy'")
    assert revenue == pytest.approx(greedy["realized_profit"].iloc[-1])


@pytest.mark.parametrize(
    ("environment", "file", "truth"),
    [
        (THREE_PRODUCTS, "log.parquet", [1, 2, 3, 0.1, 0.2, 0.3, 0.8, 0.5, 0.3]),
        (ONE_PRODUCT, "log.csv", [3, 0.5]),
        (SEGMENTS, "log.csv", [2, -1, 0.3, 0.2]),  # the second segment, and the first's difference
    ],
)
def test_fit_recovers_the_market_with_no_flags(environment, file, truth, export):
    fit = pricebench.fit(
        export(file, environment=environment, algorithms=["random"], horizon=12_000)[0]
    )
    assert np.abs((fit["estimate"] - truth) / fit["standard_error"]).max() < 4


def test_another_file_is_never_replaced(export, tmp_path):
    (tmp_path / "log.csv").write_text("precious")
    with pytest.raises(InputError, match="holds other sales"):
        export()
    assert (tmp_path / "log.csv").read_text() == "precious"
    assert not (tmp_path / "results").exists()
