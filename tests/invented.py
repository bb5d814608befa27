"""Results folders with chosen regrets, written by the real writer without simulating."""

import numpy as np
import yaml

from pricebench.experiment.plan import load_plan
from pricebench.results.format import Chunk, Task
from pricebench.results.writer import open_writer
from tests.support import experiment_tree

OPTIMAL_PRICE = 20.0


def invent(path, regrets, *, format="parquet", optimal=1e4, exponent=0.5, facts=None, **keys):
    """Write a folder where regret grows as t^exponent up to `regrets[label][replication]`.

    NaN leaves a replication half done. `regrets[label]` may be a function of the swept values,
    and `facts` a function of the label and those values. Each replication's rows come in two
    pieces, interleaved with the others'. Every price is 10 + replication, and the first product
    is promoted.
    """
    algorithms = [{"type": "ts-laplace", "name": label} for label in regrets]
    first = next(iter(regrets.values()))
    defaults = {"algorithms": algorithms} | (
        {} if callable(first) else {"replications": len(first)}
    )
    file = path.with_name(f"{path.name}.yaml")
    file.write_text(yaml.safe_dump(experiment_tree(**defaults | keys), sort_keys=False))
    plan, heads, tails = load_plan(file), [], []
    for place, point in enumerate(plan.points):
        for label, own in regrets.items():
            for number, regret in enumerate(own(point.values) if callable(own) else own):
                rows = _rows(point.experiment, number, np.nan_to_num(regret), optimal, exponent)
                task, half = Task(place, label, number), rows.shape[1] // 2
                heads.append(Chunk(task, rows[:, :half], 0, None))
                stated = {
                    "cumulative_regret": rows[2, -1] - rows[3, -1],
                    "optimal_profit": optimal,
                    "cpu_seconds": 0.5,
                    "price_volatility": 0.25,
                } | (facts(label, point.values) if facts else {})
                if not np.isnan(regret):
                    tails.append(Chunk(task, rows[:, half:], 0, stated))
    with open_writer(path, plan, format, overwrite=False) as writer:
        for chunks in (heads, tails):
            for chunk in chunks:
                writer.add(chunk)
            writer.flush()
    return path


def _rows(experiment, replication, regret, optimal, exponent):
    environment, horizon = experiment.environment, experiment.horizon
    stride = experiment.batch_size * experiment.batches_per_row
    t = np.minimum(np.arange(1, experiment.rows + 1) * stride, horizon)
    best, lost = optimal * (t / horizon), regret * (t / horizon) ** exponent
    simple = np.diff(lost, prepend=0) / np.diff(t, prepend=0)
    contexts = np.eye(environment.dimension)[:, np.arange(len(t)) % environment.dimension]
    products = np.ones((environment.product_count, len(t)))
    promotions = products * (np.arange(len(products)) == 0)[:, None]
    offers = (products * (10 + replication), promotions, products * OPTIMAL_PRICE)
    return np.vstack([t, simple, best, best - lost, best - lost, contexts, *offers])
