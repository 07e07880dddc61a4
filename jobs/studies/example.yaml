# Strong scaling from one rank to two, with and without migration. It takes seconds on two cores:
#
#     tools/skerry-study run jobs/studies/example.yaml
#     tools/skerry-study report example.study --plot example.png
job: ../quickstart.yaml
set:
  islands.size: 64
  islands.interval: 2
  stop: {generations: 20, target: 1e-3}
  backend: cpu
sweep:
  ranks: [1, 2]
  seeds: 6
  islands.topology: [none, torus]
keep: records
