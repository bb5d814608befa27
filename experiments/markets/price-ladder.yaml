# Prices end in .99, and the front page has two slots.
environment:
  demand:
    type: logit
    alpha: [2.0, 1.2, 2.6, 0.4]
    beta: [0.55, 0.35, 0.5, 0.3]
    gamma: [0.5, 0.3, 0.2, 0.7]
  price_range: [1, 13]
  price_ladder: {step: 1, ending: 0.99}
  cost: [1.5, 2, 3, 1]
  promotions: {type: slots, levels: [1, 0.5]}
