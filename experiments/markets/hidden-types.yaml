# Bargain hunters, regulars and loyalists, whom the seller cannot tell apart.
environment:
  products: [value, standard, premium]
  demand:
    type: latent-class
    weights: [0.45, 0.4, 0.15]
    alpha: [[3.0, 1.0, -1.0], [2.5, 2.5, 0.5], [1.5, 2.5, 2.5]]
    beta: [[0.4, 0.2, 0.1], [0.4, 0.2, 0.1], [0.4, 0.2, 0.1]]
    gamma: [[0.8, 0.4, 0.1], [0.8, 0.4, 0.1], [0.8, 0.4, 0.1]]
  price_range: [0, 45]
  cost: [2, 4, 7]
  promotions: simplex
