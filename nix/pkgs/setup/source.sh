# shellcheck shell=sh disable=SC2154 # ./tare sources this, and sets $here and $store_root.
# Finds the flake. Nix copies all of a flake into the store, where every user can read it.

# Nix takes only the tracked files of a Git checkout. It cannot name a folder with a space, # or ? in its path.
is_git_checkout() {
  case $here in *[[:space:]\#?]*) return 1 ;; esac
  [ -e "$here/.git" ] && git -C "$here" rev-parse --verify --quiet HEAD >/dev/null 2>&1
}

# Sets $flake.
find_flake() {
  if is_git_checkout; then
    flake=$here
    git -C "$here" ls-files --others --exclude-standard -- benchmarks containers guests hosts studies |
      sed "s/.*/tare: Nix will not see & until you \`git add\` it/" >&2
  else
    flake=$(nix-instantiate --eval --read-write-mode --argstr folder "$here" "$here/nix/pkgs/setup/source.nix")
    flake=path:$store_root$(echo "$flake" | tr -d '"')
  fi
}

# Whether `.` stands for Tare's flake: in its own folder, or where Nix would find no flake at all.
is_tare_meant() (
  cd -P . || exit
  until [ -e flake.nix ] || [ "$PWD" = / ]; do cd -P .. || exit; done
  [ "$PWD" = "$here" ] || [ ! -e flake.nix ]
)

# Usage: run_nix ARGUMENT...
run_nix() {
  if [ "$flake" != "$here" ] && is_tare_meant; then
    is_for_nix=yes names_folder=
    for word; do
      shift
      case $is_for_nix$word in yes-- | yes-c | yes--command) is_for_nix=no ;; yes.#*) word=$flake${word#.} ;; esac
      [ ! -f "${word#path:}/flake.nix" ] || names_folder=yes
      set -- "$@" "$word"
    done
    [ "${1:-} ${2:-} $names_folder" != "flake check " ] || cd "${flake#path:}" || exit
  fi
  fetch_for_nix "$@"
  exec nix "$@"
}
