problem: {type: exact-cover, data: no-cover.txt}
islands: {demes: 2}
stop: {generations: 200}
