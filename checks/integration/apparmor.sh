#!/bin/sh
# The service of test_apparmor.py's machine. It notes what AppArmor holds around some runs, on the third disk.
set -eux
modprobe -a overlay veth bridge tun nf_tables
mke2fs -qF -t ext4 /dev/vdb
mount /dev/vdb /var/tmp
mkdir /var/tmp/out
cd /var/tmp/out
trap 'tar -cf /dev/vdc .; sync' EXIT

apparmor=/sys/kernel/security/apparmor
describe() {
  sort $apparmor/profiles
  ls $apparmor/policy/namespaces
  # A profile that was replaced has another hash.
  grep -H . $apparmor/policy/profiles/*/sha1 2>/dev/null || true
}

describe >empty
"$RUN_DOCKER" killed /var/tmp &
until grep -q docker-default $apparmor/profiles; do
  kill -0 $!
  sleep 1
done
kill -KILL $!
wait $! || true
describe >after-kill

echo 'profile users-own flags=(attach_disconnected) { file, network, capability, signal, unix, ptrace, }' | "$PARSER" --add
describe >before-named
"$RUN_NAMED" named /var/tmp
describe >after-named

# This stands for the profile of the user's own Docker. Its mode shows whether a container of Tare's got it.
echo 'profile docker-default flags=(complain) { }' | "$PARSER" --add
describe >before-all
"$RUN_ALL" all /var/tmp
describe >after-all
