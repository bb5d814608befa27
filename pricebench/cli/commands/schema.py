"""`pricebench schema`."""

import json


def command() -> None:
    """Print the JSON Schema of experiment files, for editors."""
    from pricebench.experiment.schema import experiment_schema

    print(json.dumps(experiment_schema(), indent=2))
