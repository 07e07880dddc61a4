#!/bin/sh
# Placement by weights, on seven cores: three ranks of two threads, and one rank of one.
# usage: half-speed.sh SKERRY JOB.yaml [options] >half-speed.csv
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
program=$1
shift
set -- "$program" run "$@" --set islands.demes=28 --set islands.placement=compact \
    -o "$folder/out.h5" --force --quiet

row() { awk -v row="$1" '/^speed/ { seconds = $2 } /^digest/ { print row "," seconds "," $2 }'; }

echo case,repeat,seconds,digest
for repeat in 1 2 3; do
    "$@" --threads 2 | row "fast alone,$repeat"
    "$@" --threads 1 | row "slow alone,$repeat"
    for weights in equal '[1, 1, 1, 0.5]' measured; do
        mpirun --bind-to none -n 3 "$@" --set "islands.weights=$weights" --threads 2 : \
            -n 1 "$@" --threads 1 | row "\"$weights\",$repeat"
    done
done
