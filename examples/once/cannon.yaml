# The longest shot, by a simulator that reads and writes files of fixed names.
problem:
  type: command
  once: true
  run: [python3, cannon.py]
  templates: [shot.in]
  answer: range.out
  parameters: {mass: {log: [0.01, 100]}, angle: [5, 85]}
  goal: {range: maximise}
stop: {evaluations: 300}
