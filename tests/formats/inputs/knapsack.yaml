problem: {type: knapsack, data: knapsack.txt}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
