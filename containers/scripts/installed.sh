#!/bin/sh
# Drives the user's own Docker or Podman. All that it adds is named after the run, or labelled with it.
# Usage: installed call ENGINE ARGUMENT...
#        installed load ENGINE NEW-TAG ARCHIVE TAG
#        installed describe ENGINE SCRATCH
#        installed undo ENGINE RUN
set -eu
# The agent has put its own programs in the place of the user's.
PATH=${TARE_USER_PATH:-$PATH}
verb=$1 engine=$2
shift 2

by_engine() { if [ "$engine" = docker ]; then echo "$1"; else echo "$2"; fi; }

disk_of() { "$BUSYBOX" df -P "$1" | "$BUSYBOX" sed -n '2s/ .*//p'; }

case $verb in
call) exec "$engine" "$@" ;;
load)
  # An engine that is elsewhere, or in a VM, would be compared with this machine's native.
  kernel=$("$engine" info --format "$(by_engine '{{.Name}} {{.KernelVersion}}' '{{.Host.Hostname}} {{.Host.Kernel}}')")
  if [ "$kernel" != "$("$BUSYBOX" uname -nr)" ]; then
    echo "failed: this $engine runs its containers on $kernel, which is not this machine"
    exit 1
  fi
  "$engine" load --quiet --input="$2"
  "$engine" tag "$3" "$1"
  "$engine" rmi "$3"
  ;;
describe)
  "$engine" version --format "engine_version=$(by_engine '{{.Server.Version}}' '{{.Client.Version}}')"
  storage=$("$engine" info --format "$(by_engine '{{.DockerRootDir}}' '{{.Store.GraphRoot}}')")
  [ "$(disk_of "$storage")" = "$(disk_of "$1")" ] || echo "other_disk=$storage"
  ;;
undo)
  for container in $("$engine" ps --all --quiet --filter="label=tare.run=$1"); do
    "$engine" kill "$container" >/dev/null 2>&1 || true
    "$engine" rm --force --volumes "$container" >/dev/null 2>&1 || true
    # Docker removes a container that has --rm in the background, and keeps its image until that is done.
    for _ in $("$BUSYBOX" seq 100); do
      "$engine" container inspect "$container" >/dev/null 2>&1 || break
      "$BUSYBOX" sleep 0.1
    done
  done
  for image in $("$engine" images --format '{{.Repository}}:{{.Tag}}' "localhost/$1"); do
    case $image in "localhost/$1:"*) "$engine" rmi --force "$image" ;; esac
  done
  ;;
esac
