problem: {type: scheduling, tasks: 12, machines: 3}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
