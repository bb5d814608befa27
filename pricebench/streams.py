"""Random streams, keyed by seed, replication and purpose alone."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """What a stream is for. The numbers are part of every result: never change them."""

    PARAMETERS = 0
    CONTEXTS = 1
    CHOICES = 2
    ALGORITHM = 3
    PUBLIC_SAMPLE = 4


def stream(seed: int, replication: int, purpose: Purpose) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(replication, purpose)))
