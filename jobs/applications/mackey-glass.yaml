# The next value of a chaotic series, with 204,800 trees on 1,200 rows.
# First: PYTHONPATH=tools/python tools/bench/skerry-applications data mackey-glass
problem: {type: series, data: data/mackey-glass.csv, lags: [1, 2, 4, 8, 16, 32, 64, 128], test: 0.25}
genome: {max_nodes: 40}
islands: {demes: 200, size: 1024, interval: 5}
stop: {generations: 25}
