# Like lewis-cgp.yaml, but with trees: demes differ in size of program, and so in work.
problem:
  type: regression
  formula: "x^2 + x + 1"
  inputs: {x: [-4, 4]}
  rows: 256
  sampling: grid
  loss: sum_abs
  standardize: false
genome:
  type: tree
  functions: [add, sub, mul, pdiv]
  max_nodes: 256
  linear_scaling: false
  fit_constants: false
  skip_unchanged: false
selection: {tournament: 30, front: false}
islands: {demes: 8, size: 384, topology: torus, interval: 2, placement: compact}
stop: {generations: 174}
backend: cpu
