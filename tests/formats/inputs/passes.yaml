problem: {data: wide.csv}
genome: {max_nodes: 20, passes: {every: 3, keep: [6, 3]}}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
