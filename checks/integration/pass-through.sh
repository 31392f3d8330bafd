#!/bin/sh
# The service of test_gpu_guests.py's machine. It binds its display to vfio-pci as a user would, and runs Tare.
set -eux
modprobe -a veth tun
modprobe kvm_amd nested=0
mke2fs -qF -t ext4 /dev/vdb
mount /dev/vdb /var/tmp
mkdir /var/tmp/out
cd /var/tmp/out
trap 'tar -cf /dev/vdc .; sync' EXIT

for module in vfio vfio_iommu_type1 vfio_virqfd vfio-pci-core vfio-pci; do insmod "$VFIO/$module.ko"; done
echo 1234 1111 >/sys/bus/pci/drivers/vfio-pci/new_id
ls /sys/bus/pci/drivers/vfio-pci >before
"$RUNNER" result /var/tmp
ls /sys/bus/pci/drivers/vfio-pci >after
