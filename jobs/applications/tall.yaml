# Three classes in a generated table of 494,021 rows by 41 inputs, from fresh subsets of its rows.
# First: PYTHONPATH=tools/python tools/bench/skerry-applications data tall
# For ten times the rows: data tall-10, and --set problem.data=data/tall-10.csv
problem: {type: classification, data: data/tall.csv, sample: 4096, test: 0.25}
genome: {max_nodes: 96, functions: [add, sub, mul, div, min, max, tanh]}
islands: {demes: 8, size: 64, interval: 20}
stop: {generations: 400}
