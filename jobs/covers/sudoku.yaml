problem: {type: sudoku, data: sudoku.txt}
