#!/bin/sh
# Makes a result folder from what the emulated hosts printed.
# shellcheck disable=SC2154 # Nix sets the variables.
export HOME="$PWD"
place=0
for console in $consoles; do
  mkdir -p answers/$place
  tr -d '\r' <"$console" >text
  sed '1,/^tare-answers: begin/d; /^tare-answers: end/,$d' text | base64 -d | tar -C answers/$place -xz
  sed '/^tare-answers: begin/,$d' text >>console.log
  place=$((place + 1))
done
tare-replay read "$manifest" "$request" answers "$out"
cp console.log "$out"
tare report "$out" >/dev/null || { cat console.log && exit 1; }
