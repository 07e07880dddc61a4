# Finds a filter that removes 5% salt-and-pepper noise.
# First: PYTHONPATH=tools/python tools/bench/skerry-applications data pictures
problem:
  type: image-filter
  train: [[data/train-noisy.png, data/train.png]]
  validate: [[data/validate-noisy.png, data/validate.png]]
islands: {demes: 8, size: 128, interval: 20, migrants: 2}
stop: {generations: 1500}
