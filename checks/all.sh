#!/bin/sh
# Usage: all.sh [PART...]
# What `tare check` runs. Every part runs, and the last lines say how each ended.
set -u
cd "$(dirname "$0")/.." || exit

verdicts='' status=0

# step NAME COMMAND...: status 77 is a skip. With `required`, as for linters in CI, a skip is a failure.
step() {
  name=$1
  shift
  echo "== $name"
  "$@"
  case $?$required in
  0*) verdict=passed ;;
  77) verdict=skipped ;;
  *) verdict=FAILED status=1 ;;
  esac
  verdicts="$verdicts$verdict: $name
"
}

parts="lint flake engines nixos accept"
# Only when asked for by name does the NixOS part download its inputs.
fetch=--fetch
[ $# != 0 ] || { set -- lint flake engines nixos && fetch=; }
for part; do
  case " $parts " in *" $part "*) ;; *) echo "tare: unknown part '$part'. Known: $parts" >&2 && exit 2 ;; esac
done

for part; do
  required=
  case $part in
  lint)
    required=${CI:+yes}
    step "ruff check" sh checks/linters.sh ruff check --no-cache
    step "ruff format" sh checks/linters.sh ruff format --no-cache --check
    step nixpkgs-fmt sh checks/linters.sh nixpkgs-fmt --check .
    step statix sh checks/linters.sh statix check
    step actionlint sh checks/linters.sh actionlint .github/workflows/check.yml
    ;;
  nixos) step "NixOS outputs, evaluated only" sh checks/nixos/evaluate.sh "$fetch" ;;
  accept) step "the smoke results are now the expected ones" sh checks/smoke/accept.sh ;;
  flake) step "nix flake check" ./tare nix flake check --keep-going --print-build-logs ;;
  engines) step "tests against the real engines" ./tare nix shell .#tools.python --command python3 -B -m pytest --numprocesses=2 --dist=loadfile tests ;;
  esac
done
printf '\n%s' "$verdicts"
exit $status
