#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
hex() { printf %s "$1" | xxd -p | tr -d '\n'; }
script="echo root: /* /bin/* /usr/* /usr/bin/*; HOME=/state $runner/bin/runner /state/results /scratch && cat /state/results/journal.jsonl"
script="$script && mkdir -m 777 /state/user && $asUser/bin/as-user /state/user/results /state/user && cat /state/user/results/journal.jsonl"

truncate -s 4G scratch.img
timeout 1200 qemu -nodefaults -no-user-config -display none -no-reboot -accel tcg -machine "$machine" -cpu "$cpu" -m 1G \
  -kernel "$kernel" -initrd "$initrd" -serial file:console \
  -append "console=$console quiet panic=-1 systemd.unit=tare-guest.service tare.depth=1 tare.command=$(hex /bin/sh),$(hex -c),$(hex "$script")" \
  -drive "if=none,id=a,format=raw,readonly=on,file=$image" -device virtio-blk-pci,drive=a,serial=tare-system \
  -drive if=none,id=b,format=raw,file=scratch.img -device virtio-blk-pci,drive=b,serial=tare-scratch \
  -netdev hubport,id=net,hubid=0 -device "virtio-net-pci,netdev=net,mac=$mac,romfile=" \
  -chardev file,id=port,path=port -device virtio-serial-pci -device virtserialport,chardev=port,name=tare

if grep -q 'tare-guest: status 0' console && [ "$(grep -c '"type": "sample"' port)" = 5 ] &&
  grep -qx 'root: /bin /dev /disk /nix /proc /scratch /state /sys /usr /bin/sh /usr/bin /usr/bin/env' port; then
  cp port "$out"
else
  cut -c -400 console port
  exit 1
fi
