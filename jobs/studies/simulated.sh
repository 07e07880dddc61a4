#!/bin/sh
# Weak scaling on simulated clusters, eight demes a GPU. It first makes any timeline that FOLDER
# lacks, which needs one GPU; the rest needs none, and takes about half an hour of one core.
# usage: simulated.sh SKERRY FOLDER [CASE...] >simulated.csv
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
skerry=$(realpath "$1")
mkdir -p "$2"
cd "$2"
shift 2

measure() {
    result=$1.h5 job=$root/jobs/bench/tree-$2.yaml
    shift 2
    [ -e "$result" ] || "$skerry" run "$job" --set backend=cuda "$@" -o "$result" --quiet >&2
}
for demes in 1 2 4 8 16 64 512; do measure "wide-$demes" wide --set "islands.demes=$demes"; done
for demes in 1 2 4 8 64; do measure "tall-$demes" tall --set "islands.demes=$demes"; done
for seed in $(seq 2 16); do measure "wide-8-seed$seed" wide --set "seed=$seed"; done
measure wide-512-seed2 wide --set islands.demes=512 --set seed=2
measure long-64 wide --set islands.demes=64 --set stop.generations=300
measure de-bruijn-256 wide --set islands.demes=256 --set islands.topology=de-bruijn \
    --set stop.generations=100

export PYTHONPATH="$root/tools/python${PYTHONPATH:+:$PYTHONPATH}"
simulate() { "$root/tools/bench/skerry-simulate" --demes-a-rank 8 --ranks "$ranks" "$@"; }
sized() { simulate "$@" wide-1.h5 wide-2.h5 wide-4.h5 wide-16.h5; }
wide() { sized "$@" wide-512.h5 wide-512-seed2.h5 wide-8.h5 wide-64.h5; }

[ $# -gt 0 ] ||
    set -- de-bruijn de-bruijn-1024 wide naive scattered slow-network tall long long-scattered \
        unrelated unrelated-scattered
rows=1
for name; do
    ranks=8,64,256,1024
    case $name in
    de-bruijn) ranks=8,64,256 && sized --poll 50 de-bruijn-256.h5 wide-8.h5 ;;
    de-bruijn-1024) ranks=1024 && sized --poll 150 de-bruijn-256.h5 wide-8.h5 ;;
    wide) ranks=8,16,32,64,128,256,512,1024 && wide ;;
    naive) wide --transfer naive ;;
    scattered) wide --placement scattered ;;
    slow-network) wide --latency 50 --bandwidth 1.25 --overhead 10 ;;
    tall) simulate --poll 100 tall-64.h5 tall-1.h5 tall-2.h5 tall-4.h5 tall-8.h5 ;;
    long) sized --poll 100 long-64.h5 wide-8.h5 ;;
    long-scattered) ranks=8,64,256 && sized --poll 100 --placement scattered long-64.h5 wide-8.h5 ;;
    unrelated) sized wide-8.h5 wide-8-seed*.h5 ;;
    unrelated-scattered) sized --placement scattered wide-8.h5 wide-8-seed*.h5 ;;
    *) echo "simulated.sh: there is no case $name" >&2 && exit 2 ;;
    esac >"$name.csv"
    sed "1s/^/case,/; 2,\$s/^/$name,/" "$name.csv" | tail -n "+$rows"
    rows=2
done
