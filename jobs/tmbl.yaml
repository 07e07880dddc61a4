# A long run of TMBL, on a surface that arithmetic can only approach. It takes under a minute on one
# core. jobs/studies/tmbl.sh plots it beside trees.
seed: 1
problem:
  formula: "sin(x * y) + cos(2 * x)"
  inputs: {x: [-3, 3], y: [-3, 3]}
  rows: 512
  test: 0.5
genome:
  type: tmbl
  functions: [add, sub, mul, pdiv]
  instructions: 200
islands: {demes: 1, size: 32}
stop: {generations: 100000}
