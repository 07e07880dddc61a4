# The 11-multiplexer, from samples of an eighth of its cases.
problem: {type: multiplexer, address_bits: 3, sample: 256}
islands: {demes: 4, size: 1024}
stop: {target: 0, generations: 2000}
