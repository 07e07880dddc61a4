# The passengers' mean wait against the number of train cycles, on a line of 13 stations.
# The demand is generated. With a capacity of 0, trains never fill.
problem:
  type: timetable
  data: silom-line.txt
  headways: [3, 30]
  capacity: 1000
stop: {time: 10s}
