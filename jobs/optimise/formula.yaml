# The cheapest closed can that holds a litre: its radius should be 5.419 cm.
problem:
  type: function
  formula: "2 * pi * r^2 + 2 * 1000 / r"
  inputs: {r: [1, 20]}
islands: {size: 64}
stop: {generations: 50}
