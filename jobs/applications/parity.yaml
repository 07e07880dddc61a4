# Even parity of 12 bits, from samples of half its cases.
problem: {type: parity, bits: 12, sample: 2048}
islands: {demes: 8, size: 1024}
stop: {target: 0, generations: 2000}
