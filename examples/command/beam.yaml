# The lightest beam that is strong and stiff enough, by a model in Python.
problem:
  type: command
  run: [python3, beam.py]
  parameters:
    material: {choice: [steel, aluminium]}
    width: {log: [0.005, 0.5]}
    depth: [0.02, 0.4]
    beams: {integer: [1, 4]}
  goal: {mass: minimise}
  constraints: 3
  timeout: 10s
stop: {evaluations: 10000}
