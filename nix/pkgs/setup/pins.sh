# shellcheck shell=sh disable=SC2154 # ./tare sources this, and sets $here, $flake and $system.
# Works out which derivations a `nix` command line will build, and fetches their pins.

# The derivation behind FLAKE#NAME, or nothing: Nix itself will then say what is wrong.
derivation_of() {
  case $1 in *"#"?*) name=${1#*#} ;; *) name=default ;; esac
  for group in "$2.$system." "packages.$system." "legacyPackages.$system." ""; do
    if nix eval --raw "${1%%#*}#$group$name.drvPath" 2>/dev/null; then
      echo
      return
    fi
  done
}

derivations_for() {
  group=packages named=
  case " $* " in
  *" flake check "*) group=checks ;;
  *" develop "*) group=devShells ;;
  " fmt "*) set -- "$flake#formatter.$system" ;;
  *" build "* | *" run "* | *" shell "*) ;;
  *) return ;;
  esac
  for word; do
    case $word in
    -- | -c | --command) break ;;
    *"#"* | . | path:* | git+file:*) ;;
    *) [ -f "$word/flake.nix" ] || continue ;;
    esac
    named=$word
    [ "$group" = checks ] || derivation_of "$word" "$group"
  done
  if [ "$group" = checks ]; then
    nix eval --raw "${named:-.}#checks.$system" --apply 'all: toString (map (one: one.drvPath) (builtins.attrValues all))' 2>/dev/null || true
  elif [ -z "$named" ]; then
    derivation_of . "$group"
  fi
}

fetch_for_nix() {
  derivations=$(derivations_for "$@")
  # shellcheck disable=SC2086 # Store paths hold no spaces.
  [ -z "$derivations" ] || ticking fetching sh "$here/nix/pkgs/fetch.sh" $derivations
}
