# Three products: why exploring pays (section 5.1)
seed: 0
horizon: 50000
batch_size: 10
replications: 40
environment: markets/three-products.yaml

algorithms:
  - type: ts-laplace
    scale: 0.5
    <<: &paper {prior: {type: ridge, precision: 2}, random_offers: 10}
  - {type: greedy, <<: *paper}
