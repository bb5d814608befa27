# Jain, Li, Loghmani, Mason and Yoganarasimhan (2023), section 5.1.
environment:
  demand:
    type: logit
    alpha: [1, 2, 3]
    beta: [0.1, 0.2, 0.3]
    gamma: [0.8, 0.5, 0.3]
  price_range: [0.25, 30]
  promotions: {type: simplex, budget: 1}
