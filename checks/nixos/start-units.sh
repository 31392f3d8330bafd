#!/bin/sh
# In the guest: verifies the module's units, lets its timer start a run as root, and starts another as a user.
# shellcheck disable=SC2154,SC2086 # start-units.nix sets the variables, and UNITS is a list.
set -eu

/sbin/modprobe -qa ext4 || true
mke2fs -qF -t ext4 /dev/vdb
mkdir -p /var/tmp /var/lib/tare /boot /run/current-system "$NIXOS_SYSTEMD"
mount -t ext4 /dev/vdb /var/tmp
chmod 1777 /var/tmp /var/lib/tare
ln -s "$CLIENTS" /run/current-system/sw
ln -s "$CLIENTS/bin" "$NIXOS_SYSTEMD/bin"
mount --bind /nix/store /nix/store
mount -o remount,bind,ro,nosuid,nodev /nix/store

said=$(systemd-analyze verify --man=no $UNITS 2>&1) || said="$said (it failed)"
echo "verify: ${said:-nothing}"

show_result() {
  echo "$1: $(systemctl show --property=Result run-benchmarks.service) owner=$(stat -c %u "$2"/report.html)"
  sed "s/^/$1 sample: /" "$2"/samples.csv
}

systemctl start run-benchmarks.timer
until systemctl -q is-active run-benchmarks.target || systemctl -q is-failed run-benchmarks.service tare-boot.service; do sleep 10; done
show_result root /var/lib/tare/001-smoke

printf '%s\n' 'study = "smoke"' 'results = "/var/tmp/user"' 'benchmarks = ["ping"]' 'platforms = ["native"]' 'rounds = 2' >/boot/tare.toml
printf '%s\n' '[Service]' User=nobody Environment=HOME=/var/tmp >/etc/systemd/system/run-benchmarks.service.d/user.conf
systemctl daemon-reload
systemctl start run-benchmarks.service || true
show_result user /var/tmp/user/001-smoke
