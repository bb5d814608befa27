"""What a plug-in costs per customer, beside a bare Python loop that makes the same calls.

The bare loop simulates nothing: it asks for offers and hands over one ready-made batch. So the
difference is all that pricebench adds, the market included.
"""

from pathlib import Path

import numpy as np
from timing import print_table, time_call

from pricebench.algorithms.plugin import Batch, describe_seller
from pricebench.engine.replication import Replication
from pricebench.environments.market import Market, Scenario
from pricebench.experiment.description import Experiment
from pricebench.experiment.validation import validate

CUSTOMERS = 50_000
PLUGINS = {
    "constant": f"{__file__}:Constant",
    "hill climb": f"{Path(__file__).parents[1] / 'examples' / 'hill_climb.py'}:HillClimb",
}


class Constant:
    def __init__(self, setup):
        self.prices = setup.high / 2

    def offer(self, context):
        return self.prices, None

    def learn(self, batch):
        pass


def measure(name, products, batch_size):
    demand = {"type": "logit", "alpha": [1] * products, "beta": 0.1}
    tree = {"horizon": CUSTOMERS, "batch_size": batch_size, "algorithms": [PLUGINS[name]]}
    tree["environment"] = {"demand": demand, "price_range": [0, 40]}
    experiment = validate(Experiment, tree)
    (section,) = experiment.algorithms

    def replication():
        return Replication(
            experiment, section, Market(Scenario(experiment.environment, CUSTOMERS, 0), 0)
        )

    def bare_loop():
        plugin, context = section.load()(describe_seller(replication().seller)), np.ones(1)
        offers, zeros = np.full((batch_size, products), 20.0), np.zeros(batch_size)
        batch = Batch(np.ones((batch_size, 1)), offers, 0 * offers, zeros.astype(int), zeros)
        for _ in range(CUSTOMERS // batch_size):
            for _ in range(batch_size):
                plugin.offer(context)
            plugin.learn(batch)

    whole, own = (
        1e6 * time_call(call, repeats=2).cpu_seconds / CUSTOMERS
        for call in (lambda: list(replication().run()), bare_loop)
    )
    return name, products, batch_size, f"{whole:.2f}", f"{own:.2f}", f"{whole - own:.2f}"


if __name__ == "__main__":
    header = ["plug-in", "products", "batch", "µs per customer", "bare loop", "added"]
    cases = [(3, 1), (3, 100), (200, 100)]
    print_table(header, (measure(name, *case) for name in PLUGINS for case in cases))
