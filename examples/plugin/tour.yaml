# The shortest tour of 30 towns on a circle of radius 10, which is 62.717 long. See tour.c.
problem: {type: plugin, library: tour.so, options: 10, genes: 30}
genome: {type: permutation}
stop: {target: 62.72, generations: 1000}
