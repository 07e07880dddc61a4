#!/bin/sh
# Fitness over 100,000 generations for TMBL, plain trees and fitted trees, with three seeds each.
# It draws FOLDER/comparison.png. Any further words go to each run, as in --threads 1.
# usage: tmbl.sh SKERRY FOLDER [OPTION]...
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
skerry=$1 folder=$2
shift 2
mkdir -p "$folder"
functions='functions: [add, sub, mul, pdiv]'
for seed in 1 2 3; do
    for name in tmbl plain-trees fitted-trees; do
        case $name in
        tmbl) change=genome.type=tmbl ;;
        plain-trees) change="genome={$functions, max_nodes: 200, linear_scaling: no, fit_constants: no}" ;;
        fitted-trees) change="genome={$functions}" ;;
        esac
        "$skerry" run "$root/jobs/tmbl.yaml" --set "$change" --set "seed=$seed" "$@" \
            -o "$folder/$name-$seed.h5" --force --quiet >"$folder/$name-$seed.txt"
    done
done
cd "$folder"
# Once installed, the tool is on the PATH.
PATH=$root/tools:$PATH skerry-report tmbl-?.h5 plain-trees-?.h5 fitted-trees-?.h5 --figures . --format png
