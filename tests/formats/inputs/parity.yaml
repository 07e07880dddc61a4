problem: {type: parity, bits: 3}
genome: {max_nodes: 31}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
