# Finds the least of each 3 x 3 square.
# First: PYTHONPATH=tools/python tools/bench/skerry-applications data pictures
problem:
  type: image-filter
  train: [[data/train.png, data/train-erode.png]]
  validate: [[data/validate.png, data/validate-erode.png]]
islands: {demes: 8, size: 128, interval: 20, migrants: 2}
stop: {generations: 200}
