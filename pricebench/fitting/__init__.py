"""Estimates logit demand from a sales log, and writes it as an environment."""
