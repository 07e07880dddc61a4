# What transfers cost, as in Lewis's Table 12, but with shorter runs on a host of 16 CPU cores.
job: lewis-cgp.yaml
sweep:
  ranks: [2, 16]
  demes_per_rank: 4
  seeds: 6
  islands.topology: [none, strip, loop, torus]
  islands.transfer: [smart, naive]
launcher: --bind-to core
environment: {OMPI_MCA_pml: ob1}
keep: records
