# Rediscovers a formula from 512 generated rows.
seed: 1
problem:
  type: regression
  formula: "x^2 * y + sin(x) - y"
  inputs: {x: [-3, 3], y: [-3, 3]}
  rows: 512
  test: 0.25
genome:
  type: tree
  functions: [add, sub, mul, div, sin]
  max_nodes: 24
islands: {demes: 8, size: 1024, topology: torus}
stop: {generations: 300, target: 1e-9}
