problem: {type: nesting, data: sheet.txt}
islands: {demes: 2}
stop: {generations: 40}
