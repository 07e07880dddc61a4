problem: {type: plugin, library: sphere.so, genes: 2, bounds: [-5, 5]}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
