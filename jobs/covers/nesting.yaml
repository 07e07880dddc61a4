# As many copies of a piece as will fit in a sheet. Try --set problem.data=brackets.txt too.
problem: {type: nesting, data: circles.txt}
