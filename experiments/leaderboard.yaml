# Every algorithm, at its defaults, on every market that it can serve
seed: 0
horizon: 20000
batch_size: 50
replications: 20
record_every: 10
environment: markets/three-products.yaml
unsuited: skip

algorithms:
  - auto
  - ts-laplace
  - ts-langevin
  - greedy
  - m3p
  - ts-grid
  - ucb
  - epsilon-greedy
  - trigger
  - explore-then-commit
  - binary-search
  - elasticity
  - cost-plus
  - {type: fpm, epsilon: 2}
  - random

sweep:
  environment:
    - markets/three-products.yaml
    - markets/coffee.yaml
    - markets/price-ladder.yaml
    - markets/four-segments.yaml
    - markets/linear-simplex.yaml
    - markets/clusters.yaml
    - markets/scarce-stock.yaml
    - markets/valuations.yaml
    - markets/hidden-types.yaml
    - markets/drift.yaml
    - markets/abrupt-change.yaml
