# A function with a local minimum near every whole point. Its least value is 0, at the origin.
problem: {type: function, name: rastrigin, dimensions: 20}
selection: {method: steady-state}
islands: {size: 256}
stop: {target: 1e-4, generations: 5000}
