"""skerry-study: sweeps of a job, here or through Slurm, and reports on them."""
