#!/bin/sh
# Boots guest-<host> by hand, as docs/guides/guests.md says to, until run-benchmarks.target prints a score.
# shellcheck disable=SC2154 # Nix sets the variables.
truncate -s 4G scratch.img
touch console
timeout 1200 qemu -nodefaults -no-user-config -display none -no-reboot -accel tcg -machine "$machine" -cpu "$cpu" -m 1G \
  -kernel "$guest/kernel" -initrd "$guest/initrd" -serial file:console \
  -append "console=$console $(cat "$guest/cmdline") systemd.unit=run-benchmarks.target" \
  -drive "if=none,id=a,format=raw,readonly=on,file=$guest/system.img" -device virtio-blk-pci,drive=a,serial=tare-system \
  -drive if=none,id=b,format=raw,file=scratch.img -device virtio-blk-pci,drive=b,serial=tare-scratch &

until grep ',higher,[1-9]' console >"$out"; do
  if ! kill -0 $! || grep -q FAILED console; then
    cat console
    exit 1
  fi
  sleep 1
done
