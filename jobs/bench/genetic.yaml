# A genetic algorithm with all its defaults. The benchmarks put other problems in its place.
problem: {type: function, name: rosenbrock, dimensions: 1000}
stop: {generations: 1000}
