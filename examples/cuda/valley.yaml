# A narrow valley that lies along no axis, with its least value of 0 at the origin. See valley.cu.
problem: {type: plugin, library: valley.so, genes: 20, bounds: [-100, 100]}
selection: {method: differential}
islands: {size: 128}
stop: {target: 1e-6, generations: 5000}
