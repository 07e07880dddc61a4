problem:
  type: command
  run: [python3, worker.py]
  parameters: {x: [-4, 4], rate: {log: [1e-3, 1]}, layers: {integer: [1, 4]}, metal: {choice: [iron, tin]}}
  constraints: 1
  workers: 1
islands: {demes: 2, size: 6, interval: 2, migrants: 1}
stop: {generations: 3}
