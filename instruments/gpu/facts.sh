#!/bin/sh
# Prints the GPUs' devices that open here. In one of Tare's guests, it also prints the display devices on the PCI bus.
devices=
for device in /dev/dri/renderD* /dev/kfd /dev/nvidia*; do
  if [ -c "$device" ] && (: <>"$device") 2>/dev/null; then devices="$devices $device"; fi
done
echo "gpu_devices=$(echo "${devices:-none}" | xargs)"

if grep -qs tare.depth= /proc/cmdline; then
  cards=
  for card in /sys/bus/pci/devices/*; do
    if grep -q ^0x03 "$card/class"; then cards="$cards $(cut -c3- "$card/vendor"):$(cut -c3- "$card/device")"; fi
  done
  echo "guest_gpus=$(echo "${cards:-none}" | xargs)"
fi
