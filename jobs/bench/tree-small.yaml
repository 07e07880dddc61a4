# 4,096 trees on 1,024 generated rows.
problem:
  type: regression
  formula: "1/(1 + x0^-4) + 1/(1 + x1^-4) + x2*x3 - 0.3*x4^2"
  inputs:
    x0: [-5, 5]
    x1: [-5, 5]
    x2: [-5, 5]
    x3: [-5, 5]
    x4: [-5, 5]
    x5: [-5, 5]
    x6: [-5, 5]
    x7: [-5, 5]
  rows: 1024
  sampling: random
  loss: mse
  standardize: false
genome:
  type: tree
  functions: [add, sub, mul, div]
  max_nodes: 64
  linear_scaling: false
  fit_constants: false
  skip_unchanged: false
  initial_depth: [4, 6] # with an even bias, this keeps the mean size above 25
  function_bias: 0.5
  crossover: 1
  subtree_mutation: 0.1
  point_mutation: 0
  constant_mutation: 0
selection: {front: false}
islands: {demes: 8, size: 512, topology: torus, interval: 10}
stop: {generations: 50}
