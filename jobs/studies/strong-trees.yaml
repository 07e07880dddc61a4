# Strong scaling: 64 demes on a torus, on a host of 16 cores.
job: lewis-trees.yaml
set: {islands.demes: 64}
sweep:
  ranks: [1, 8, 16]
  seeds: 3
launcher: --bind-to core
environment: {OMPI_MCA_pml: ob1}
