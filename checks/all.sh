#!/bin/sh
# Usage: all.sh [quick | full | PART...]
# What `tare check` runs. Every step runs, and the last lines say how each ended.
# shellcheck disable=SC2317 # `step` calls the functions that it is given.
set -u
cd "$(dirname "$0")/.." || exit

system=$(uname -m)-linux
known="quick full lint flake engines slow nixos repeat accept"
for part; do
  case " $known " in *" $part "*) ;; *) echo "tare: unknown part '$part'. Known: $known" >&2 && exit 2 ;; esac
done

# Most integration tests need root. With sudo they come first, while it still remembers the password.
here=$PWD with_sudo=
# shellcheck source=nix/pkgs/setup/sudo.sh
. nix/pkgs/setup/sudo.sh
case " $* " in "  " | *" full "* | *" engines "* | *" slow "*)
  if agrees_to_sudo "most integration tests need root, and are skipped without it." "Use sudo for those tests alone?" &&
    sh nix/pkgs/setup/as-root.sh true; then
    with_sudo=yes
  fi
  ;;
esac

started=$(date +%s)
records=$(mktemp -d)
trap 'rm -rf "$records"' EXIT
trap 'exit 130' INT TERM
: >"$records/steps"

# step NAME COMMAND...: runs the command, and records it for summary.sh. Status 77 is a skip.
step() (
  name=$1 began=$(date +%s) log=$(mktemp "$records/log.XXXXXX")
  shift
  echo "== $name"
  { "$@" 2>&1 </dev/null; echo $? >"$log.status"; } | tee "$log"
  printf '%s\t%s\t%s\t%s\n' "$name" "$(cat "$log.status")" $(($(date +%s) - began)) "$log" >>"$records/steps"
)

# together FIRST SECOND: runs two functions at once, and holds the second's output back until both have ended.
# They form a pipeline because a background job would ignore Ctrl-C.
together() {
  "$2" >"$records/held" 2>&1 | "$1"
  cat "$records/held"
}

pinned_python() { ./tare nix shell .#tools.python --command python3 -B "$@"; }

# In CI, a linter that cannot be installed is a failure and not a skip.
linter() {
  sh checks/linters.sh "$@"
  status=$?
  [ $status != 77 ] || [ -z "${CI:-}" ] || status=1
  return $status
}

lint() {
  step "ruff check" linter ruff check --no-cache
  step "ruff format" linter ruff format --no-cache --check
  step nixpkgs-fmt linter nixpkgs-fmt --check .
  step statix linter statix check
  set -- .github/workflows/*.yml
  for example in docs/examples/*.yml; do
    [ ! -e "$example" ] || set -- "$@" "$example"
  done
  step actionlint linter actionlint "$@"
}

check_scripts() {
  find . -path './result*' -prune -o -name '*.sh' -exec ./tare nix shell .#tools.shellcheck --command shellcheck -x tare .ci/run {} +
}

check_types() {
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/tare/mypy status=0
  pinned_python -m mypy --cache-dir "$cache/project" || status=1
  # Each of these is a program of its own, with its own __main__.
  for program in instruments/applications/supervisor containers/pods; do
    pinned_python -m mypy --cache-dir "$cache/${program##*/}" "$program"/*.py || status=1
  done
  MYPYPATH=instruments/applications/supervisor pinned_python -m mypy --config-file=/dev/null --strict \
    --cache-dir "$cache/compose" instruments/compose/supervisor/*.py || status=1
  return $status
}

# This is not `nix flake check --no-build`, for which ./tare would fetch all that the checks need.
evaluate_flake() {
  for output in packages checks devShells; do
    ./tare nix eval --raw ".#$output.$system" --apply "outputs: let
      paths = map (output: output.drvPath) (builtins.attrValues outputs);
    in builtins.deepSeq paths \"$output: \${toString (builtins.length paths)}\\n\"" || return
  done
}

check_flake() {
  ./tare nix flake check --keep-going --print-build-logs || return
  # Unit tests that Nix had already run print nothing, so their count and skips come from its log.
  ./tare nix log ".#checks.$system.unit" 2>/dev/null | tail -n 100 | grep -E 'SKIPPED|passed' || true
}

integration_tests() {
  set -- -m pytest --numprocesses=2 --dist=loadfile --durations=10 checks/integration "$@"
  if [ -z "$with_sudo" ]; then
    pinned_python "$@"
  else
    sh nix/pkgs/setup/as-root.sh env PATH="$PATH:/usr/sbin:/sbin" TARE_MIRROR="${TARE_MIRROR:-}" \
      ./tare nix shell .#tools.python --command python3 -B "$@"
  fi
}

count_slow_tests() {
  pinned_python -m pytest --collect-only -qq -m slow checks/integration | grep -E '^checks/.*: [0-9]+$' >"$records/left-out"
}

quick_tests() {
  step "unit tests" pinned_python -m pytest -q --numprocesses=2 src analysis benchmarks checks --ignore=checks/integration
  step "one real run" pinned_python -m pytest -q checks/integration/test_first_run.py
}

quick_checks() {
  lint
  step shellcheck check_scripts
  step mypy check_types
  step "Nix evaluation" evaluate_flake
}

flake() { step "nix flake check" check_flake; }
repeat() { step "the smoke runs repeat under load" sh checks/smoke/repeat.sh --under-load; }
engines() { step "integration tests" integration_tests; }
nixos() { step "NixOS outputs, evaluated only" sh checks/nixos/evaluate.sh "$@"; }

# The linters are installed beside the flake's check, since Cargo takes a while to compile one of them.
[ $# != 0 ] || set -- default
for part; do
  case $part in
  quick)
    # Both halves need this Python, and it should be fetched once.
    pinned_python -c ''
    together quick_tests quick_checks
    echo "This tier leaves out the flake's check and the integration tests, which \`./tare check\` runs."
    ;;
  default)
    [ -n "$with_sudo" ] || together flake lint
    step "integration tests, but the slow ones" integration_tests -m "not slow"
    [ -z "$with_sudo" ] || together flake lint
    count_slow_tests
    nixos
    ;;
  full)
    [ -z "$with_sudo" ] || engines
    together flake lint
    repeat
    [ -n "$with_sudo" ] || engines
    nixos
    ;;
  lint) lint ;;
  flake) flake ;;
  engines) engines ;;
  repeat) repeat ;;
  slow) step "slow integration tests" integration_tests -m slow ;;
  # Only when it is asked for by name does this part download its inputs.
  nixos) nixos --fetch ;;
  accept) step "the smoke results are now the expected ones" sh checks/smoke/accept.sh ;;
  esac
done
echo
sh checks/summary.sh "$records" $(($(date +%s) - started))
