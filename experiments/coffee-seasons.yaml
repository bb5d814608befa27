# Coffee by quarter and store (section 7.2)
seed: 0
horizon: 40000
batch_size: 1
replications: 10
environment: markets/coffee-seasons.yaml

algorithms:
  - type: ts-langevin
    inverse_temperature: 1
    <<: &paper {prior: {type: ridge, precision: 2}, random_offers: 8}
  - {type: greedy, <<: *paper}
  - {type: m3p, <<: *paper}
