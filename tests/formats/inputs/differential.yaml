problem: {type: function, formula: "r * (4 - r)", inputs: {r: [0, 5]}, goal: maximise}
selection: {method: differential}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
