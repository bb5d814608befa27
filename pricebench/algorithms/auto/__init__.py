"""`auto`: a greedy learner that pays for information when it is worth its price."""
