#!/bin/sh
# shellcheck disable=SC2154 # Nix sets the variables.
# Sizes are in MiB. Partitions start on 4 MiB, which suits SD cards.
boot_start=4 boot_size=508
system_start=$((boot_start + boot_size))
system_size=$((($(stat -c %s "$squashfs") / 4194304 + 1) * 4))
data_start=$((system_start + system_size)) data_size=320
id=${uuid%%-*}

truncate -s $((data_start + data_size + 4))M "$out"
if [ "$table" = gpt ]; then
  header="label-id: ${uuid%?}0" boot="type=U, uuid=${uuid%?}1" second="type=L, uuid=${uuid%?}2" third="type=L, uuid=${uuid%?}3"
else
  header="label-id: 0x$id" boot="type=c, bootable" second="type=83" third="type=83"
fi
sfdisk --quiet --no-reread --no-tell-kernel "$out" <<TABLE
label: $table
$header
start=${boot_start}MiB, size=${boot_size}MiB, $boot
start=${system_start}MiB, size=${system_size}MiB, $second
start=${data_start}MiB, size=${data_size}MiB, $third
TABLE

# FAT has no dates before 1980.
export SOURCE_DATE_EPOCH=315532800 TZ=UTC
mkfs.fat --invariant -F 32 -n TARE -i "$id" -h $((boot_start * 2048)) -C boot.img $((boot_size * 1024)) >/dev/null
# shellcheck disable=SC2086 # Pairs of words.
set -- $bootFiles
while [ $# != 0 ]; do
  mkdir -p "$(dirname "files/$1")"
  cp "$2" "files/$1"
  shift 2
done
(cd files && find . -mindepth 1 | sort) | while read -r name; do
  if [ -d "files/$name" ]; then mmd -i boot.img "::${name#.}"; else mcopy -i boot.img "files/$name" "::${name#.}"; fi
done

# The geometry and journal of a large filesystem, which it is about to become.
E2FSPROGS_FAKE_TIME=1 mke2fs -q -t ext4 -b 4096 -I 256 -i 16384 -J size=128 -L tare-data -U "$uuid" \
  -E "hash_seed=$uuid,root_owner=0:0,nodiscard,lazy_itable_init=0" data.img ${data_size}M

place() { dd if="$1" of="$out" bs=1M seek="$2" conv=notrunc,sparse status=none; }
place boot.img $boot_start
place "$squashfs" $system_start
place data.img $data_start
