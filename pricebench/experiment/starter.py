"""The experiment file that `init` writes."""

import json
import os
from pathlib import Path
from textwrap import indent

import yaml

from pricebench.errors import InputError
from pricebench.experiment.plan import load_plan

_EXPERIMENT = """\
seed: 0
horizon: 20000      # customers per replication
batch_size: {batch_size:<8}# customers served before their choices reach the algorithm
replications: 20

environment:{environment}

algorithms:         # `pricebench list` shows them all
  - auto
  - ts-laplace
  - {{type: ts-laplace, name: cautious, scale: 0.25}}
  - greedy

# sweep:            # run every combination of these values
#   batch_size: [10, 100]
"""

_ENVIRONMENT = """
  products: [basic, premium]
  demand:           # utility is alpha - beta * price + gamma * promotion
    type: logit
    alpha: [1.5, 2.0]
    beta: [0.2, 0.12]
    gamma: [0.4, 0.3]
  price_range: [0, 40]
  cost: [2, 5]
  promotions: simplex   # at most one product is promoted"""


def write_starter(path: Path, environment: Path | None, random: int | None = None) -> None:
    """`random` is the number of a generated market."""
    if environment and random is not None:
        raise InputError("--environment and --random each name the market. Give one.")
    if path.exists():
        raise InputError(
            f"{path} exists. Name a new file; to build on an environment file, pass --environment."
        )
    section, batch_size = _ENVIRONMENT, 100
    if random is not None:
        from pricebench.experiment.generator import random_experiment

        drawn = random_experiment(random)
        text = yaml.safe_dump(drawn["environment"], default_flow_style=None, sort_keys=False)
        section = f"        # random market {random}\n" + indent(text.rstrip(), "  ")
        batch_size = drawn["batch_size"]
    if environment:
        load_plan(environment)
        section = " " + json.dumps(os.path.relpath(environment, path.parent), ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_EXPERIMENT.format(environment=section, batch_size=batch_size), "utf-8")
