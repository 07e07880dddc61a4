problem: {formula: "x * y + sin(x)", inputs: {x: [-2, 2], y: [1, 2]}, rows: 40, test: 0.25}
genome: {functions: [add, sub, mul, div, sin], max_nodes: 20}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
