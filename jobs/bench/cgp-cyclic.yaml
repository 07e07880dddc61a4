# Lewis's cyclic CGP workload. Every node is evaluated, active or not.
problem:
  type: regression
  formula: "x^2 + x + 1"
  inputs: {x: [-4, 4]}
  rows: 512
  sampling: grid
  loss: sum_abs
  standardize: false
genome:
  type: cgp
  functions: [add, sub, mul, pdiv]
  nodes: 30
  cyclic: true
  iterations: 160
  constants: 0
  mutation: 0.05
  skip_inactive: false
  skip_unchanged: false
  skip_settled: false
selection: {tournament: 30, front: false}
islands: {demes: 4, size: 540, topology: loop}
stop: {generations: 30}
