problem: {type: sudoku, data: sudoku.txt}
islands: {demes: 2}
stop: {generations: 5}
