problem: {type: classification, data: beams.csv, target: passed, ignore: [load, grade]}
genome: {max_nodes: 20}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
