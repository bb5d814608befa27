# Jain, Li, Loghmani, Mason and Yoganarasimhan (2023), table A3:
# two-pound bags of ground coffee, estimated from NielsenIQ sales of 2019.
environment:
  products:
    - Peet's Coffee
    - Starbucks
    - Seattle's Best
    - Stumptown
    - Tony's Coffee
    - Folgers
    - Cutters Point
    - CTL BR
    - Gevalia Kaffe
  demand:
    type: logit
    alpha: [1.4967, 1.2047, 1.4439, 1.6104, -0.9526, -0.5087, 2.1615, -1.9331, 0.9966]
    beta: [0.131106, 0.117116, 0.205925, 0.120069, 0.077759, 0.1825, 0.219016, 0.067369, 0.22825]
    gamma: [0.386, 0.237, 0.256, 0.112, 0.324, 0.239, 0.062, 0.307, 0.192]
  price_range: [0, 40]
  promotions: {type: simplex, budget: 1}
