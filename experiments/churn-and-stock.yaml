# Lost customers and scarce stock: why pacing pays
seed: 0
horizon: 20000
batch_size: 10
replications: 40

environment:
  demand: {type: logit, alpha: 3, beta: 0.2}
  price_range: [0, 40]
  cost: 4
  churn: {lifetime_value: 3}
  stock: 5000

algorithms:
  - oracle
  - ts-laplace
  - greedy
  - ts-grid
  - ucb
  - cost-plus
