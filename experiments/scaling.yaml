# Bayesian regret against products, context dimensions and horizon
seed: 0
horizon: 2000
batch_size: 20
replications: 12
record_every: 10

environment:
  products: 2
  contexts: {type: segments, weights: [1]}
  demand:  # drawn afresh for each replication
    type: logit
    alpha: {type: normal, mean: 1, sd: 0.5}
    beta: {type: uniform, low: 0.1, high: 0.4}
    gamma: {type: uniform, low: 0, high: 0.8}
  price_range: [0, 30]
  promotions: simplex

algorithms:
  - {type: ts-laplace, name: ts-paper, prior: {type: ridge, precision: 2}}
  - auto

sweep:
  horizon: [2000, 8000, 32000]
  environment.products: [2, 4, 8]
  environment.contexts.weights: [[1], [1, 1], [1, 1, 1, 1]]
