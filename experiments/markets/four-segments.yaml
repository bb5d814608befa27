# Four equal segments, each more sensitive to price than the one before.
environment:
  demand:
    type: logit
    alpha: 3
    beta: [[0.1, 0.15, 0.3, 0.6]]
  contexts: {type: segments, weights: [1, 1, 1, 1]}
  price_range: [0, 30]
