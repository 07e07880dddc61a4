problem: {data: beams.csv, target: load, ignore: [grade, passed], weights: width, loss: mae, sample: 16}
genome: {max_nodes: 20}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
