#!/bin/sh
# What a host's cores give with no MPI at all: 1 to 16 separate copies of one run, at once.
# usage: copies.sh SKERRY JOB.yaml >copies.csv
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
echo copies,repeat,core,seconds
for repeat in 1 2 3; do
    for copies in 1 2 4 8 16; do
        for core in $(seq 0 $((copies - 1))); do
            taskset -c "$core" "$1" run "$2" --set islands.demes=4 -o "$folder/$core.h5" --force --quiet |
                awk -v row="$copies,$repeat,$core" '/^speed/ { print row "," $2 }' &
        done
        wait
    done
done
