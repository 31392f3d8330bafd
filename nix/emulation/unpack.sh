#!/bin/sh
# Makes a result folder from what the emulated host printed.
# shellcheck disable=SC2154 # Nix sets the variables.
export HOME="$PWD"
mkdir answers
tr -d '\r' <"$console" >text
sed '1,/^tare-answers: begin/d; /^tare-answers: end/,$d' text | base64 -d | tar -C answers -xz
tare-replay read "$manifest" "$request" answers "$out"
sed '/^tare-answers: begin/,$d' text >"$out/console.log"
tare report "$out" >/dev/null || { cat "$out/console.log" && exit 1; }
