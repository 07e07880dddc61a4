# As many copies of a piece as will fit in a sheet. Try --set problem.data=brackets.txt too.
# `skerry export nesting.h5 --to svg` draws the layout.
problem: {type: nesting, data: circles.txt}
