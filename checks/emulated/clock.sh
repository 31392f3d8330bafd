#!/bin/sh
# The emulated clock must not depend on when QEMU's main thread happens to run. Load changes that now and then.
# Signals that wake the thread without end change it all the time, so a race between the threads shows in one run.
# shellcheck disable=SC2154,SC2086 # Nix sets the variables; $machine is several options.
timeout 600 emulator $machine -append "$cmdline" -serial file:quiet

timeout 600 emulator $machine -append "$cmdline" -serial file:disturbed -pidfile pid &
until grep -qs napping disturbed; do
  kill -0 $!
  sleep 0.05
done
read -r qemu <pid
while kill -IO "$qemu" 2>/dev/null; do :; done
wait

grep 'now at' quiet disturbed
if ! cmp quiet disturbed; then
  echo "The emulated machine did not do the same twice, so its timings would not repeat."
  exit 1
fi
cp quiet "$out"
