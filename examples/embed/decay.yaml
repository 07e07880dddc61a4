# For decay.c, whose own function takes the place of a library. The answer is 3 and 0.125.
problem: {type: plugin, genes: 2, bounds: [[0, 10], [0, 1]]}
selection: {method: differential}
islands: {demes: 1, size: 40}
stop: {generations: 200}
