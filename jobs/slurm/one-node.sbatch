#!/bin/bash
# One node, with a rank for each GPU. Near the time limit, or if it is pre-empted, it saves,
# requeues itself and goes on.
#
#     sbatch one-node.sbatch JOB.yaml RESULT.h5 [options of skerry run]
#
# Skerry's bin/ (or build/) must be on the PATH. Keep the tasks and the GPUs equal.
#SBATCH --job-name=skerry
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append

export SKERRY_LAUNCHER=${SKERRY_LAUNCHER:-mpirun} # or srun
exec skerry-slurm run "$@"
