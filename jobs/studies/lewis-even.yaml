# Lewis's job with functions whose time no value changes, so that all demes cost the same. They
# cannot fit the formula: it is a job for timing.
problem:
  type: regression
  formula: "x^2 + x + 1"
  inputs: {x: [-4, 4]}
  rows: 256
  sampling: grid
  loss: sum_abs
  standardize: false
genome:
  type: cgp
  functions: [add, sub, min, max]
  nodes: 30
  cyclic: true
  iterations: 20
  constants: 0
  mutation: 0.05
  skip_inactive: false
  skip_unchanged: false
  skip_settled: false
selection: {tournament: 30, front: false}
islands: {demes: 8, size: 384, topology: torus, interval: 2, placement: compact}
stop: {generations: 34}
backend: cpu
