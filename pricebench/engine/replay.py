"""Replays one replication and writes its customers as a log that `fit` and `recommend` read."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from threadpoolctl import threadpool_limits

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.arrays import Floats
from pricebench.engine.interrupts import interruptible
from pricebench.engine.ledger import build_ledger
from pricebench.engine.replication import Replication
from pricebench.environments.market import Market, Scenario
from pricebench.environments.settings.environment import Environment
from pricebench.experiment.description import Experiment
from pricebench.files import as_csv_text
from pricebench.offers.shop import ON_SALE, PRICE, PROMOTION

CHUNK_CUSTOMERS = 10_000

# Rows of sales: their batches (N,), contexts (N, D), offers (N, 3, K) and counts (N, K + 1).
Rows = tuple[Floats, ...]


def write_log(
    experiment: Experiment, section: AlgorithmSettings, path: Path, is_parquet: bool
) -> None:
    with threadpool_limits(1):
        tables = (_customers(experiment.environment, x) for x in _replay(experiment, section))
        first = next(tables)
        open_writer = pyarrow.parquet.ParquetWriter if is_parquet else pyarrow.csv.CSVWriter
        with open_writer(path, first.schema) as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)


def _replay(experiment: Experiment, section: AlgorithmSettings) -> Iterator[Rows]:
    market = Market(Scenario(experiment.environment, experiment.horizon, experiment.seed), 0)
    replication = Replication(experiment.model_copy(update={"record_every": 1}), section, market)
    # With room for one row the engine pauses after every batch, its sales still in the till.
    replication.ledger = build_ledger(market.shop, replication.seller.dimension, 1)
    sales, logged, written = replication.till.sales, 0, 0
    batches: list[Rows] = []
    for progress in interruptible(replication.run()):
        if not progress.rows.size:
            continue
        customers, size = progress.customers - logged, 0
        while customers > 0:
            customers, size = customers - sales.counts[size].sum(), size + 1
        number = np.full(size, logged // experiment.batch_size)
        batches.append((number, *(np.array(part[:size]) for part in sales[:3])))
        logged = progress.customers
        if logged - written >= CHUNK_CUSTOMERS or logged == experiment.horizon:
            yield tuple(map(np.concatenate, zip(*batches, strict=True)))
            batches, written = [], logged


def _customers(environment: Environment, rows: Rows) -> pa.Table:
    """One row per customer. A product that has sold out has no price."""
    batches, contexts, offers, counts = rows
    cells = np.repeat(np.arange(counts.size), counts.ravel().astype(int))
    row, choice = np.divmod(cells, counts.shape[1])
    products = environment.product_labels
    columns = {"batch": batches[row]}
    for place, label in enumerate(environment.context_labels):
        columns[f"context.{label}"] = contexts[row, place]
    for place, product in enumerate(products):
        is_gone = offers[row, ON_SALE, place] == 0
        columns[f"price.{product}"] = pa.array(offers[row, PRICE, place], mask=is_gone)
    for place, product in enumerate(products if environment.promotions.type != "none" else []):
        columns[f"promotion.{product}"] = offers[row, PROMOTION, place]
    nothing = "no purchase" if "none" in map(str.lower, products) else "none"
    return pa.table(
        columns | {"choice": pa.array([*map(as_csv_text, products), nothing]).take(choice)}
    )
