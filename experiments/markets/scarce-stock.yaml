# One product, with stock for a quarter of 20,000 customers; those who buy nothing are lost.
environment:
  demand: {type: logit, alpha: 3, beta: 0.2}
  price_range: [0, 40]
  cost: 4
  churn: {lifetime_value: 3}
  stock: 5000
