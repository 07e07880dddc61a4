# The twelve pentominoes on a board of 6 by 10. pentominoes.py writes other boards.
problem: {type: exact-cover, data: pentominoes.txt}
