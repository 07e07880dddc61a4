problem: {type: function, name: zdt1, dimensions: 3}
selection: {archive: 16}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
