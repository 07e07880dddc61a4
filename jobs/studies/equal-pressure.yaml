# Ten demes of 250 against one population of 2,500, at equal selection pressures (Lewis, sections
# 2.1.10 and 7.2.4). A tournament of a tenth has the first pressure in a deme, and the second in
# the one population.
job:
  problem: {type: parity, bits: 9}
  stop: {target: 0, generations: 60}
sweep:
  seeds: 40
  selection.pressure: [91.2%, 98.4%]
  islands:
    - {demes: 1, size: 2500}
    - {demes: 10, size: 250, topology: none}
    - {demes: 10, size: 250, topology: torus}
keep: records
