# Eight clusters of customers, learned by networks (section 7.3)
seed: 0
horizon: 40000
batch_size: 1
replications: 16
environment: markets/clusters.yaml

algorithms:
  - type: ts-langevin
    name: ts-separate
    model: network
    layers: separate
    inverse_temperature: 1
    <<: &paper {prior: {type: ridge, precision: 2}, random_offers: 8}
  - {type: ts-langevin, name: ts-shared, model: network, layers: shared, inverse_temperature: 1, <<: *paper}
  - {type: ts-langevin, name: ts-linear, model: linear, inverse_temperature: 1, <<: *paper}
  - {type: greedy, model: network, layers: shared, <<: *paper}
  - {type: m3p, model: network, layers: shared, <<: *paper}
