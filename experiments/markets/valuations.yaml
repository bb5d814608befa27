# One product, bought when its price is at most a log-normal valuation.
environment:
  demand:
    type: valuation
    distribution: {type: log-normal, median: 15, sigma: 0.4}
  price_range: [0, 30]
  cost: 5
