# 16,384 individuals as one population, as islands, as one cellular grid, and as islands that are
# grids: the hybrid that the survey of genetic algorithms on GPUs proposes. Every parent is the
# better of two.
job:
  problem: {type: function, name: rastrigin, dimensions: 30}
  selection: {tournament: 2}
  stop: {generations: 200}
sweep:
  seeds: 8
  selection.method: [generational, cellular]
  islands:
    - {demes: 1, size: 16384}
    - {demes: 64, size: 256, topology: torus}
keep: records
