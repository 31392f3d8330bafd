#!/bin/sh
# shellcheck disable=SC2154,SC2086 # Nix sets the variables; $machine is several options.
export HOME="$PWD"
card=disk.img@@4M

fail() {
  tail -n 60 console
  echo "$*"
  exit 1
}

mkdir parts
(cd parts && out=../disk.img sh -eu "$assemble")
rm -r parts
truncate -s 4G disk.img

# As Notepad saves it.
printf '\357\273\277' >tare.toml
printf '%s\r\n' "$work" "platforms = [\"$engine\"]" 'scale = "smoke"' 'rounds = 1' 'power_off = true' >>tare.toml

set --
if [ -n "$cmdline" ]; then
  mcopy -i $card ::vmlinuz ::initrd .
  set -- -kernel vmlinuz -initrd initrd -append "$cmdline"
fi
if [ -n "$overSsh" ]; then
  ssh-keygen -q -t ed25519 -N '' -f key
  printf '%s\r\n' "ssh_key = \"$(cat key.pub)\"" 'start_at_boot = false' >>tare.toml
  set -- "$@" -netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:2222-:22 -device e1000e,netdev=net,romfile=
fi
mcopy -o -i $card tare.toml ::

timeout 2400 qemu -nodefaults -no-user-config -display none -no-reboot -accel tcg $machine "$@" \
  -drive "if=${interface:-none},id=disk,format=raw,cache=unsafe,file=disk.img" -serial file:console &
qemu=$!

if [ -n "$overSsh" ]; then
  remote() { ssh -F none -p 2222 -o ConnectTimeout=60 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o BatchMode=yes "$@"; }
  until remote -i key root@127.0.0.1 'test ! -e /boot/results' 2>/dev/null; do
    kill -0 $qemu || fail "the key did not let root in"
    sleep 3
  done
  remote root@127.0.0.1 true 2>&1 | grep 'Permission denied (publickey)' || fail "SSH offers more than keys"
  remote -i key root@127.0.0.1 systemctl start --no-block run-benchmarks.target
fi
wait $qemu || fail "the machine did not power off"

mkdir "$out"
mcopy -s -i $card ::results "$out" || fail "there are no results on the boot partition"
cp console "$out"
[ "$(grep -c '"type": "sample"' "$out"/results/001-*/journal.jsonl)" = "$values" ] || fail "values are missing: $(cat "$out"/results/*.log)"

start=$(sfdisk --dump disk.img | sed -n 's/^disk.img3 : start= *\([0-9]*\).*/\1/p')
blocks=$(dumpe2fs -h "disk.img?offset=$((start * 512))" 2>/dev/null | sed -n 's/^Block count: *//p')
[ $((start * 512 + blocks * 4096)) -gt $((4080 << 20)) ] || fail "the data partition did not grow to fill the disk"
