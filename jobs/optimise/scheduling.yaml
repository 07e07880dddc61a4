# Generated times of 512 tasks on 16 machines. For a file of your own, give `data` in their place.
problem: {type: scheduling, tasks: 512, machines: 16}
stop: {time: 10s}
