# shellcheck shell=sh disable=SC2154 # Whatever sources this sets $here to this folder.
# Downloads and unpacks pinned files. $work/pins lists them: any word, file name, SHA-256, the pin's archive, path in it.

helper=/usr/lib/apt/apt-helper
side_by_side=4
: "${TARE_MIRROR:=}"

make_work_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' INT TERM
}

# Moves each download that has its SHA-256 among the good ones, and strikes it from the list of pins.
keep_intact() {
  while read -r pin name hash rest; do
    if [ -f "$work/new/$name" ] && echo "$hash  $work/new/$name" | sha256sum --check --status; then
      mv "$work/new/$name" "$work/good"
    else
      [ ! -f "$work/new/$name" ] || mv "$work/new/$name" "$work/new/$name.FAILED"
      echo "$pin $name $hash $rest"
    fi
  done <"$work/pins" >"$work/rest"
  mv "$work/rest" "$work/pins"
}

# list_downloads MIRROR: prints each missing file's address and place, and its hash. No mirror means the pin's own archive.
list_downloads() {
  while read -r _ name hash archive path; do
    echo "${1:-$archive}/$(echo "$path" | sed 's/+/%2b/g; s/~/%7e/g') $work/new/$name SHA256:$hash"
  done <"$work/pins"
}

by_apt() { list_downloads "$1" | xargs -x -n 3000 "$helper" -o Acquire::Retries=2 -o APT::Sandbox::User="$(id -un)" download-file; }

by_curl() { list_downloads "$1" | cut -d ' ' -f 1,2 | xargs -n 2 -P $side_by_side sh "$here/download.sh"; }

# Nix retries and resumes too, but takes one file at a time, and does not read Retry-After.
by_nix() {
  list_downloads "$1" | while read -r url file _; do
    path=$(nix-prefetch-url --print-path --name "${file##*/}" "$url" </dev/null | tail -n 1)
    [ -n "$path" ] || break
    cp "$path" "$file"
  done
}

# Draws a bar until it is killed, or the work is over.
show_progress() {
  while sleep 0.3 && [ -d "$work/good" ]; do
    count=$(find "$work/new" "$work/good" -type f ! -name '*.part' ! -name '*.FAILED' 2>/dev/null | wc -l)
    printf '\r[%-40s] %s of %s files' "$(printf "%$((40 * count / total))s" '' | tr ' ' '#')" "$count" "$total" >&2
  done
}

# download MIRROR: apt knows the proxies and passwords of its own mirrors, and schemes such as copy: too.
download() {
  [ -s "$work/pins" ] || return 0
  if [ -x "$helper" ]; then tool=apt; else tool=nix; fi
  if [ $tool = nix ] || [ "$1" = "${TARE_MIRROR%/}" ]; then
    case ${1:-https:} in http:* | https:* | file:*) if command -v curl >/dev/null; then tool=curl; fi ;; esac
  fi
  bar=
  if [ -t 2 ]; then show_progress & bar=$!; fi
  "by_$tool" "$1" >>"$work/log" 2>&1 || true
  [ -z "$bar" ] || { kill "$bar" && printf '\r\033[K' >&2; }
  keep_intact
}

explain() {
  if [ -e "$work/new/$1.FAILED" ]; then
    echo "tare: the package ${1%%_*} ($1) does not have the SHA-256 in the lock."
    echo "  The download or the lock is damaged. Set TARE_MIRROR to another Debian mirror, or restore nix/pkgs/locks."
  else
    echo "tare: the package ${1%%_*} ($1) is on no mirror that could be reached, and Debian's snapshot archive did not give it."
    echo "  That archive limits its rate. Name a Debian mirror, as in TARE_MIRROR=https://MIRROR/debian, or check the network."
    echo "  If no mirror has the file any more, \`./tare lock\` renews the pins. What has been fetched is kept."
    grep -s -e "^E: .*/${1%%_*}_" -e '^error: ' "$work/log" | sed 's/^/  tried: /' | head -n 4
  fi
}

# Puts the files in $work/good, and leaves those that could not be had in the list.
download_pins() {
  total=$(wc -l <"$work/pins")
  echo "tare: fetching $total pinned packages" >&2
  mkdir -p "$work/new" "$work/good"
  # Where other mirrors follow, one that does not answer is not worth waiting for.
  [ -n "$TARE_MIRROR" ] || export RETRIES=1
  for mirror in $(sh "$here/mirrors.sh"); do download "$mirror"; done
  unset RETRIES
  TARE_MIRROR='' download ''
}

require_downloaded() {
  read -r _ name _ <"$work/pins" || return 0
  explain "$name" >&2
  exit 1
}

can_unpack_deb() { command -v dpkg-deb >/dev/null || { command -v tar && command -v xz; } >/dev/null; }

# Usage: unpack_deb DEB FOLDER
# A package is an ar archive, and few machines without dpkg have ar. Each member has a header of 60 bytes, with its size.
unpack_deb() (
  ! command -v dpkg-deb >/dev/null || exec dpkg-deb -x "$1" "$2"
  start=9 size=0
  for _ in debian-binary control data; do
    start=$((start + size + size % 2))
    size=$(($(tail -c +$((start + 48)) "$1" | head -c 10)))
    start=$((start + 60))
  done
  mkdir -p "$2"
  tail -c +$start "$1" | head -c "$size" | tar -xJf - -C "$2"
)
