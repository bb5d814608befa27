# Nine coffee brands, batches of 10 (section 5.2)
seed: 0
horizon: 20000
batch_size: 10
replications: 40
environment: markets/coffee.yaml

algorithms:
  - type: ts-laplace
    scale: 0.5
    <<: &paper {prior: {type: ridge, precision: 2}, random_offers: 10}
  - {type: ts-langevin, inverse_temperature: 0.5, <<: *paper}
  - {type: greedy, <<: *paper}
  - {type: m3p, <<: *paper}
