"""Calls a policy's compiled `propose` from Python."""

from pricebench.algorithms.protocol import Policy
from pricebench.arrays import Floats
from pricebench.compiled import entry


@entry
def propose(policy: Policy, context: Floats, offer: Floats) -> int:
    """As for the first customer of a batch."""
    return policy.propose(0, context, offer)
