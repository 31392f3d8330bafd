#!/bin/sh
# What the ARM machine does once it is up: plain `nix run` for the host that tare.host names, in Debian's root on its disk.
# The second disk is that one, and the third a tar of the checkout and the pinned files. All is said on the console.
# shellcheck disable=SC2154 # arm-builder.nix sets DEBIAN.
set -eu

if [ "${1:-}" = --inside ]; then
  export PATH=/usr/sbin:/usr/bin HOME=/root
  cd /root/tare
  if [ -d ../pins ]; then nix-store --add-fixed sha256 ../pins/* >/dev/null && rm -r ../pins; fi
  # Under emulation, one run of Bonnie++ outlasts its time limit.
  nix run ".#bench-$2" -- --scale=smoke --benchmarks=sysbench-cpu,sysbench-fsync,ping --rounds=1 --out="/root/$2" 2>&1 | cat
  sed 's/^/summary: /' "/root/$2/summary.csv"
  echo "report: $(wc -c <"/root/$2/report.html") bytes"
  exit
fi

if [ "${1:-}" = --private ]; then
  cd /disk
  for place in dev proc sys; do mount --rbind /$place $place; done
  cp "$0" root/arm-builder.sh
  pivot_root . mnt
  exec /bin/sh /root/arm-builder.sh --inside "$2"
fi

"$(cat /proc/sys/kernel/modprobe)" -qa ext4 overlay tun veth bridge br_netfilter nf_tables nft_compat nft_chain_nat || true
mkdir -p /disk
if ! mount -t ext4 /dev/vdb /disk 2>/dev/null; then
  mke2fs -qF -t ext4 /dev/vdb
  mount -t ext4 /dev/vdb /disk
  cp -RP "$DEBIAN/." /disk
  (cd /disk && mkdir -p dev mnt proc root sys tmp var/tmp && chmod 1777 tmp var/tmp && tar -xf /dev/vdc -C root)
fi

# The page cache gives way, so what counts is the memory that is not available.
while sleep 1; do awk '/^MemTotal/ { total = $2 } /^MemAvailable/ { print int((total - $2) / 1024) }' /proc/meminfo; done >/run/used &
host=$(sed 's/.*tare\.host=\([^ ]*\).*/\1/' /proc/cmdline)
unshare --mount "$0" --private "$host" || echo "it ended with status $?"
echo "peak memory: $(sort -n /run/used | tail -n 1) MiB"
umount /disk || sync
