"""Multinomial logit demand: choice probabilities, the likelihood and the optimal offer."""
