# The 37-multiplexer, with Langdon's sample of 8,192 cases. His population is islands.size=32768.
problem: {type: multiplexer, address_bits: 5, sample: 8192}
islands: {demes: 8, size: 2048}
stop: {target: 0, time: 1h}
