# The three-product market on which general bandit tools were measured
seed: 0
horizon: 10000
batch_size: 1
replications: 40

environment:
  demand: {type: logit, alpha: [1, 1, 1], beta: [0.1, 0.2, 0.3], gamma: [0.8, 0.3, 0.5]}
  price_range: [0, 30]
  promotions: simplex

algorithms: [auto, ts-laplace, ts-langevin, greedy, m3p, ts-grid, ucb]
