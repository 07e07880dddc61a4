# Sifts a generated table of a million inputs by 251 rows, with 5,242,880 small trees.
# First: PYTHONPATH=tools/python tools/bench/skerry-applications data wide
problem: {type: classification, data: data/wide.npy, missing: error, test: 0.25}
genome:
  max_nodes: 21
  functions: [add, sub, mul]
  passes: {every: 5, keep: [1000, 20]}
  initial_depth: [1, 1] # so that the first generation tries each input by itself, some five times
  constant_share: 5%
  fit_steps: 3
  risk_penalty: 0
selection: {restart: 0}
islands: {demes: 1024, size: 5120, topology: none} # each deme votes for what it has found alone
stop: {generations: 15}
