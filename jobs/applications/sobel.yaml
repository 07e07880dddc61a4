# Finds Sobel's edge detector.
# First: PYTHONPATH=tools/python tools/bench/skerry-applications data pictures
problem:
  type: image-filter
  train: [[data/train.png, data/train-sobel.png]]
  validate: [[data/validate.png, data/validate-sobel.png]]
islands: {demes: 8, size: 128, interval: 20, migrants: 2}
stop: {generations: 1500}
