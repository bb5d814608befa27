# What privacy costs: profit against epsilon
seed: 0
horizon: 200000
batch_size: 100
replications: 5
environment: markets/four-segments.yaml

algorithms:
  - {type: fpm, grid: 121}

sweep:
  algorithms.fpm.model: [known, linear]
  algorithms.fpm.mechanism: [optimal, exponential, permute-and-flip]
  algorithms.fpm.epsilon: [0.1, 0.5, 1, 2, 4, 8]
