#!/bin/sh
# Starts every relocated program where nothing but its closure exists: in Nix's sandbox.
# shellcheck disable=SC2154 # Nix sets the variables.

if [ -e /usr ] || [ -e /lib ] || [ -e /lib64 ]; then
  echo "this check needs Nix's sandbox, and the machine's own libraries are in sight"
  exit 1
fi

for tools in $programs $python; do
  for program in "$tools"/bin/*; do
    status=0
    LD_BIND_NOW=1 "$program" --help >said 2>&1 </dev/null || status=$?
    # Some call --help a misuse. A loader's failure is 127, and a signal is just above that.
    if [ ! -s said ] || { [ $status -ge 126 ] && [ $status -lt 192 ]; }; then
      echo "$program does not start (status $status): $(cat said)"
      exit 1
    fi
    echo "$program" >>"$out"
  done
done

HOME=$PWD "$python/bin/python3" -c 'import jinja2, matplotlib.figure, pandas, rich.table, scipy.stats'
