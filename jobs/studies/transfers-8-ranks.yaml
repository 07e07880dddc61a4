# Smart and naive transfers against none, with many seeds, to test Lewis's 1.7%. It needs 8 cores
# that nothing else uses. Stop it with --budget, and run it again to narrow the intervals.
job: lewis-even.yaml
set:
  stop.generations: 16
sweep:
  ranks: 8
  demes_per_rank: 4
  seeds: 200
  islands:
    - {size: 384, interval: 2, placement: compact, topology: none}
    - {size: 384, interval: 2, placement: compact, topology: torus, transfer: smart}
    - {size: 384, interval: 2, placement: compact, topology: torus, transfer: naive}
launcher: --bind-to core
environment: {OMPI_MCA_pml: ob1}
keep: records
