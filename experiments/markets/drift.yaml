# The change of abrupt-change.yaml, spread over 16,000 customers.
environment:
  demand: {type: logit, alpha: [1, 2, 3], beta: [0.1, 0.2, 0.3], gamma: [0.8, 0.5, 0.3]}
  changes:
    - at: 2000
      over: 16000
      demand: {alpha: [1.5, 1.5, 3], beta: [0.25, 0.2, 0.15], gamma: [0.3, 0.5, 0.6]}
  price_range: [0.25, 30]
  promotions: simplex
