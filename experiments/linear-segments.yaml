# Demand linear in four equal segments (section 7.1)
seed: 0
horizon: 20000
batch_size: 1
replications: 20
environment: markets/linear-segments.yaml

algorithms:
  - type: ts-langevin
    inverse_temperature: 1
    <<: &paper {prior: {type: ridge, precision: 2}, random_offers: 10}
  - {type: greedy, <<: *paper}
  - {type: m3p, <<: *paper}
  - {type: ts-langevin, name: context-blind, model: constant, inverse_temperature: 1, <<: *paper}
