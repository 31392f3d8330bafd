#!/bin/sh
# Usage, as a service of the Debian system of test_stock.py: stock.sh TARE
# Runs Tare beside that system's own Docker and Podman, and writes the results to the third disk.
set -eux
tare=$1
trap 'tar -C /var/tmp/out -cf /dev/vdc .; sync' EXIT

# An overlay cannot hold another, so the engines' storage and Tare's scratch folder share the second disk.
mkfs.ext4 -q /dev/vdb
mount /dev/vdb /mnt
for folder in /var/tmp /var/lib/docker /var/lib/containerd /var/lib/containers; do
  mkdir -p "/mnt$folder" "$folder"
  mount --bind "/mnt$folder" "$folder"
done
systemctl start docker
mkdir /var/tmp/out
cd /var/tmp/out

describe() {
  for engine in docker podman; do
    $engine ps --all --quiet
    $engine images --all --quiet
  done
  ls /sys/class/net
  find /sys/fs/cgroup -name 'run-*.scope' -o -name 'tare-*'
}

# Podman makes its bridge only while a container runs, and Docker at once.
describe >before
run() { "$tare" run --scale=smoke --rounds=1 --schedule=launches "$@"; }
run --benchmarks=view,tcp-latency,copy-up --platforms=docker,docker:installed,podman,podman:installed --out stock
run --benchmarks=tcp-latency --out limited \
  --platforms=docker:cpus=0.5,docker:installed:cpus=0.5:network=published,podman:installed:memory=256m:network=host
describe >after
