problem: {type: image-filter, train: [[speckled.png, widened.png]], validate: [[speckled.png, widened.png]]}
genome: {nodes: 16}
islands: {demes: 2, size: 16, interval: 2, migrants: 2}
stop: {generations: 5}
