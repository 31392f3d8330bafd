#!/bin/sh
# The service of a machine in test_neighbours.py. It leaves its result folders on the third disk.
set -eux
modprobe -a overlay veth bridge tun nf_tables
mke2fs -qF -t ext4 /dev/vdb
mount /dev/vdb /var/tmp
mkdir /var/tmp/out
cd /var/tmp/out
trap 'tar -cf /dev/vdc .; sync' EXIT

beside_cpu() { "$TARE" "$@" --benchmarks=sysbench-cpu --scale=quick --schedule=launches --neighbour=cpu; }
beside_cpu run --platforms=podman --neighbour-limits=cpuset=1 --rounds=1 --out=limited
# With the workload's own weight, the kernel would put both of its workers on the other CPU unasked.
beside_cpu explain --platforms=native --neighbour-limits=weight=1000 --rounds=4 --out=explained
touch finished
