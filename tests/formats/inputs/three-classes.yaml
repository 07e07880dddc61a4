problem: {type: classification, data: beams.csv, target: grade, ignore: [load, passed]}
genome: {max_nodes: 20}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
