#!/bin/sh
# Usage: [RETRIES=N] download.sh URL FILE
# Downloads one file with curl, which waits as long as Retry-After says. A download that breaks off is resumed.
# It exits 255, at which xargs starts no more, if the server cannot be reached or still refuses.
url=$1 file=$2

for _ in 1 2 3 4 5 6 7 8; do
  said=$(curl --silent --show-error --fail --location --continue-at - --retry "${RETRIES:-5}" --connect-timeout 15 \
    --speed-limit 1 --speed-time 60 --output "$file.part" -- "$url" 2>&1)
  status=$?
  case $status in
  0) exec mv "$file.part" "$file" ;;
  # The connection broke.
  16 | 18 | 52 | 55 | 56 | 92) sleep 1 ;;
  # The server cannot resume.
  33) rm "$file.part" ;;
  *) break ;;
  esac
done

rm -f "$file.part"
echo "E: $url $(echo "$said" | tail -n 1) "
case $status-$said in 22-*404* | 37-*) exit 1 ;; *) exit 255 ;; esac
