#!/bin/sh
# Checks the report of what a booted image measured. For an image that holds no analysis, the report is made here.
# shellcheck disable=SC2154 # Nix sets the variables.
export HOME="$PWD"
cp -r "$booted" "$out"
chmod -R u+w "$out"
run=$(echo "$out"/results/001-*/)

fail() {
  cat "$out"/results/*.log
  echo "$*"
  exit 1
}

[ -n "$hasReport" ] || tare report "$run" >/dev/null
[ "$(grep -c ',1,.*,emulated\(,\|$\)' "$run/summary.csv")" = "$values" ] || fail "values are missing"
[ -s "$run/report.html" ] || fail "there is no report"
