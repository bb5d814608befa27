# Lost customers and scarce stock: why pacing pays
seed: 0
horizon: 20000
batch_size: 10
replications: 40
environment: markets/scarce-stock.yaml

algorithms:
  - oracle
  - ts-laplace
  - greedy
  - ts-grid
  - ucb
  - cost-plus
