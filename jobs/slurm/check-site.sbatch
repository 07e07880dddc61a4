#!/bin/bash
# Checks a new site: that each rank gets its own GPU, that digests agree, and how Skerry scales.
#
#     sbatch check-site.sbatch
#
# Skerry's bin/ (or build/) must be on the PATH. Ask for what your real jobs will ask for.
#SBATCH --job-name=skerry-check
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=2
#SBATCH --time=00:20:00

export SKERRY_LAUNCHER=${SKERRY_LAUNCHER:-srun} # or mpirun
exec skerry-slurm check
