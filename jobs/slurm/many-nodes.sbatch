#!/bin/bash
# Several nodes, with a rank for each GPU. Near the time limit, or if it is pre-empted, it saves,
# requeues itself and goes on. The job is best with two or more demes for each rank.
#
#     sbatch --nodes=8 many-nodes.sbatch JOB.yaml RESULT.h5 [options of skerry run]
#
# Skerry's bin/ (or build/) must be on the PATH. Keep the tasks and the GPUs equal.
#SBATCH --job-name=skerry
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

export SKERRY_LAUNCHER=${SKERRY_LAUNCHER:-srun} # or mpirun
exec skerry-slurm run "$@"
