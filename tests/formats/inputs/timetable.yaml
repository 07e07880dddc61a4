problem: {type: timetable, data: line.txt, headways: [5, 20]}
selection: {method: pddr, archive: 16}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
