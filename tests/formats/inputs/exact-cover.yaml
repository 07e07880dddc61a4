problem: {type: exact-cover, data: sets.txt}
islands: {demes: 2}
stop: {generations: 5}
