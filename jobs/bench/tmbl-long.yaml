# Long TMBL programs, with the rows and iterations at which Lewis measured compiling.
problem:
  type: regression
  formula: "1 / (1 + x0^-4) + 1 / (1 + x1^-4) + x2 * x3"
  inputs: {x0: [-5, 5], x1: [-5, 5], x2: [-5, 5], x3: [-5, 5]}
  rows: 65536
genome:
  type: tmbl
  functions: [add, sub, mul, pdiv]
  instructions: 200
  registers: 20
  iterations: 50
  input_share: 25%
  condition_share: 50%
  mutation: 95%
selection: {tournament: 30, elite: 1, front: false}
islands: {demes: 8, size: 120, topology: loop, interval: 20}
stop: {generations: 40}
