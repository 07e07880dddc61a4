#!/bin/sh
# hosts.sh FOLDER COMMAND...   under `unshare -Urnmu`
#
# Runs the command on host 10.77.0.1 of three, each a network namespace with a name of its own, on
# one bridge. The other two share no memory with it, and see FOLDER as empty. To start a process on
# one of them, as ssh would: hosts.sh --enter ADDRESS WORDS...
set -eu
if [ "$1" = --enter ]; then
    # shellcheck disable=SC2016
    exec ip netns exec "$2" unshare -u sh -c '
        hostname "host${1##*.}"; mount -t tmpfs none "$HIDDEN"; mount -t tmpfs none /dev/shm
        shift; TMPDIR=/dev/shm exec sh -c "$*"' - "$2" "$(shift 2; echo "$*")"
fi
export HIDDEN="$1"
shift
mount -t tmpfs none /run
hostname host1
ip link set lo up
ip link add lan type bridge
ip address add 10.77.0.1/24 dev lan
ip link set lan up
for number in 2 3; do
    host=10.77.0.$number
    ip netns add $host
    ip link add port$number type veth peer name lan netns $host
    ip link set port$number master lan up
    ip -n $host address add $host/24 dev lan
    ip -n $host link set lan up
    ip -n $host link set lo up
done
exec "$@"
