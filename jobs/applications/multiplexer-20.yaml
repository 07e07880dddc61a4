# The 20-multiplexer, with Langdon's sample of 2,048 cases.
problem: {type: multiplexer, address_bits: 4, sample: 2048}
islands: {demes: 8, size: 1024}
stop: {target: 0, time: 10m}
