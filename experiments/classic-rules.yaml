# One product: rules of thumb, bandits and a learner
seed: 0
horizon: 20000
batch_size: 10
replications: 40
environment: markets/valuations.yaml

algorithms:
  - random
  - cost-plus
  - elasticity
  - binary-search
  - {type: binary-search, name: golden-section, steps: golden}
  - explore-then-commit
  - epsilon-greedy
  - {type: epsilon-greedy, name: epsilon-1-over-t, schedule: inverse}
  - trigger
  - ucb
  - ts-grid
  - ts-laplace
