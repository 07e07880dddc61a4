# Finds the greatest of each 3 x 3 square.
# First: PYTHONPATH=tools/python tools/bench/skerry-applications data pictures
problem:
  type: image-filter
  train: [[data/train.png, data/train-dilate.png]]
  validate: [[data/validate.png, data/validate-dilate.png]]
islands: {demes: 8, size: 128, interval: 20, migrants: 2}
stop: {generations: 200}
