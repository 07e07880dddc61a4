# Weak scaling: four demes a rank on a torus, on a host of 16 cores.
job: lewis-even.yaml
sweep:
  ranks: [1, 2, 4, 8, 16]
  demes_per_rank: 4
  seeds: 3
launcher: --bind-to core
environment: {OMPI_MCA_pml: ob1}
