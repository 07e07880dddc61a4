# Two objectives, with a front in five pieces.
problem: {type: function, name: zdt3}
stop: {generations: 200}
