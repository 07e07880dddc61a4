#!/bin/sh
# slurm.sh FOLDER   as root, under `unshare -nmu --pid --fork --mount-proc --kill-child`
#
# Runs a Slurm of two nodes until it is killed, with all its files in FOLDER. Each node has a host
# name and a folder for temporary files of its own, and four simulated GPUs. A job in the
# partition `urgent` pre-empts the others, with a grace time longer than any test.
set -eu
folder=$1
cd "$folder"
ip link set lo up
# Slurm cannot resolve names with loopback alone.
ip link add lan type veth peer name far
ip address add 10.77.0.1/24 dev lan
ip link set lan up
ip link set far up
printf '127.0.0.1 localhost\n10.77.0.1 head node1 node2\n' >hosts
mount --bind hosts /etc/hosts
hostname head
mkdir state

mungekey --create --keyfile="$folder/munge.key"
munged --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
    --pid-file="$folder/munge.pid" --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket=$folder/munge.socket,cred_expire=5
StateSaveLocation=$folder/state
SlurmctldPidFile=$folder/slurmctld.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdPidFile=$folder/%n.pid
SlurmdLogFile=$folder/%n.log
SlurmdSpoolDir=$folder/%n/spool
TmpFS=$folder/%n/tmp
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
GresTypes=gpu
NodeName=node1 NodeHostname=node1 Port=6901 CPUs=8 Gres=gpu:4
NodeName=node2 NodeHostname=node2 Port=6902 CPUs=8 Gres=gpu:4
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=all Nodes=ALL Default=YES GraceTime=600
PartitionName=cancelling Nodes=ALL GraceTime=600 PreemptMode=CANCEL
PartitionName=urgent Nodes=ALL PriorityTier=2
END
echo CgroupPlugin=cgroup/v1 >cgroup.conf
for gpu in 0 1 2 3; do mknod gpu$gpu c 1 3; done
echo "Name=gpu File=$folder/gpu[0-3]" >gres.conf

export SLURM_CONF="$folder/slurm.conf"
slurmctld
for node in node1 node2; do
    mkdir -p $node/spool $node/tmp
    unshare -u sh -c "hostname $node; slurmd -N $node"
done
# As process 1, this also reaps the daemons' orphans.
while :; do sleep 1; done
