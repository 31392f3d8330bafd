#!/bin/sh
# Usage, as root on the other machine: board.sh VERB ARGUMENT...
# All that Tare does there outside its own programs. It needs coreutils, tar, util-linux and, to keep a job, systemd.
set -eu
umask 022
PATH=$PATH:/usr/sbin:/sbin:/run/current-system/sw/bin
home=/var/lib/tare
units=/etc/systemd/system
# On NixOS that folder is in the store. systemd reads this one too.
[ ! -L $units ] || units=$units.attached
wanted=$units/multi-user.target.wants

die() {
  echo "$*" >&2
  exit 1
}

describe() {
  nearest=$home
  [ -d $home ] || nearest=/var/lib
  for program in tar unshare mount; do command -v $program >/dev/null || die "it has no $program"; done
  echo "architecture=$(uname -m)"
  echo "model=$(cat /proc/device-tree/model /sys/class/dmi/id/product_name 2>/dev/null | tr '\0' '\n' | head -n 1)"
  echo "cpus=$(nproc)"
  echo "free_memory_kib=$(sed -n 's/^MemAvailable: *\([0-9]*\).*/\1/p' /proc/meminfo)"
  echo "memory_kib=$(sed -n 's/^MemTotal: *\([0-9]*\).*/\1/p' /proc/meminfo)"
  echo "free_kib=$(df -Pk $nearest | tail -n 1 | tr -s ' ' | cut -d ' ' -f 4)"
  # Any guest of Xen has this file. Bit 11 is XENFEAT_dom0.
  echo "hypervisor=$(features=$(cat /sys/hypervisor/properties/features 2>/dev/null) && [ $((0x$features >> 11 & 1)) = 1 ] && echo xen)"
  echo "identity=$(cat /proc/sys/kernel/random/boot_id) $(readlink /proc/self/ns/net)"
  echo "systemd=$([ -d /run/systemd/system ] && echo yes)"
  # shellcheck disable=SC3045 # dash, bash and busybox have it.
  echo "realtime=$( (ulimit -r 99) 2>/dev/null && echo yes)"
  echo "store=$(cd $home/store 2>/dev/null && echo *)"
}

# Reads a tar of store paths. Each appears only once it is whole and on the disk.
receive() {
  boot=$(cat /proc/sys/kernel/random/boot_id)
  mkdir -p $home/store
  for old in "$home"/incoming.*; do
    case $old in *"$boot"*) ;; *) rm -rf "$old" ;; esac
  done
  incoming=$(mktemp -d "$home/incoming.$boot.XXXXXX")
  trap 'rm -rf "$incoming"' EXIT
  unpack "$incoming"
  for path in "$incoming"/*; do
    [ -e "$home/store/${path##*/}" ] || mv -T "$path" "$home/store/${path##*/}"
  done
  sync -f $home/store
}

# tar takes a stream that was cut between two files for a whole one, so the sender ends it with a mark.
unpack() {
  tar -C "$1" --warning=no-timestamp -xf -
  rm "$1/.whole" || die "the copy was cut short"
  sync -f "$1"
}

# enter COMMAND...: with Tare's store at /nix/store, for this command alone.
enter() {
  mkdir -p /nix/store
  # shellcheck disable=SC2016 # The inner shell expands these.
  exec unshare --mount sh -c 'mount --bind "$0" /nix/store && exec "$@"' $home/store "$@"
}

is_running() {
  case $(systemctl is-active "$1") in active | activating | deactivating) ;; *) return 1 ;; esac
}

# state JOB: absent, running, stopped, or the status that it ended with.
state() {
  if [ ! -e "$units/$1.service" ]; then
    echo absent
  elif is_running "$1"; then
    echo running
  elif [ -s "$home/jobs/$1/status" ]; then
    cat "$home/jobs/$1/status"
  else
    # Around a reboot, its turn has not yet come.
    case $(systemctl is-system-running) in initializing | starting | stopping) echo running ;; *) echo stopped ;; esac
  fi
}

# submit JOB: reads a tar of its folder, with its unit in it.
submit() {
  [ ! -e "$units/$1.service" ] || die "it already has the job $1"
  rm -rf "${home:?}/jobs/$1"
  mkdir -p "$home/jobs/$1"
  unpack "$home/jobs/$1"
  mkdir -p "$wanted"
  cp "$home/jobs/$1/unit" "$units/.$1"
  sync -f "$units"
  mv "$units/.$1" "$units/$1.service"
}

# busy JOB: the other work of Tare's that is using this machine.
busy() {
  for unit in "$units"/tare-run-*.service "$units"/tare-peer-*.service /etc/systemd/system/run-benchmarks.service; do
    name=${unit##*/}
    if [ -e "$unit" ] && [ "$name" != "$1.service" ] && is_running "$name"; then echo "$name"; fi
  done
}

start() {
  ln -sf "../$1.service" "$wanted"
  systemctl daemon-reload
  sync -f "$units"
  systemctl start --no-block "$1"
  # The start is queued behind the boot, if that is still going on.
  for _ in $(seq 600); do
    ! is_running "$1" && [ ! -s "$home/jobs/$1/status" ] || return 0
    sleep 0.2
  done
  die "systemd did not start $1"
}

# follow JOB BYTES: prints the log from there on, until the job's process or this connection ends.
follow() {
  log=$home/jobs/$1/log
  pid=$(systemctl show --property=MainPID --value "$1")
  touch "$log"
  # A power cut may have shortened it.
  size=$(stat -c %s "$log")
  from=$((($2 < size ? $2 : size) + 1))
  echo $((from - 1))
  if [ "$pid" = 0 ]; then
    tail -c +$from "$log"
  else
    exec 3<&0
    tail -c +$from --follow --pid="$pid" "$log" &
    tail=$!
    (cat <&3 && kill $tail) >/dev/null 2>&1 &
    wait $tail || true
    kill $! 2>/dev/null || true
  fi
}

results() {
  mkdir -p "$home/jobs/$1/results"
  touch "$home/jobs/$1/.whole"
  tar -C "$home/jobs/$1" -cf - results .whole
}

log() {
  grep -v 'tare ready' "$home/jobs/$1/log" | tail -n 1
}

halt() {
  rm -f "$wanted/$1.service"
  [ ! -e "$units/$1.service" ] || systemctl --quiet stop "$1"
}

forget() {
  halt "$1"
  systemctl reset-failed "$1" 2>/dev/null || true
  rm -f "$units/$1.service"
  rm -rf "${home:?}/jobs/$1"
  systemctl daemon-reload
  sync -f "$units"
}

case $1 in
enter) ;;
# Whatever the login shell printed comes before this.
describe | receive | state | submit | busy | start | follow | results | log | halt | forget) echo tare-answers ;;
*) die "unknown verb $1" ;;
esac
"$@"
