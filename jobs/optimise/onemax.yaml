# As many ones as can be, in cellular demes on a torus of islands: the hybrid model.
problem: {type: onemax, bits: 1000}
selection: {method: cellular, neighbourhood: C9, grid: [16, 16]}
islands: {shape: [2, 4], topology: torus, size: 256}
stop: {target: 1000, generations: 2000}
