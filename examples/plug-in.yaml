# A plug-in beside two built-in algorithms
horizon: 20000
batch_size: 50
replications: 10

environment:
  demand: {type: logit, alpha: [1.5, 2.0], beta: [0.2, 0.12]}
  price_range: [0, 60]

algorithms:
  - {type: "hill_climb.py:HillClimb", name: hill-climb, width: 0.05}
  - ts-laplace
  - random
