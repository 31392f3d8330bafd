# Kernel modules, as paths under lib/modules/*/kernel. `early` ones find the root; `all` are there afterwards.
let
  root = [ "fs/ext4" "fs/squashfs" "fs/overlayfs" "drivers/block/loop.ko" "crypto/crc32c*" ];
  virtio = [ "drivers/virtio" "drivers/block/virtio_blk.ko" ];
in
{
  unwanted = [ "usr/lib/modules/[^/]*/kernel/(sound|drivers/(gpu|media|staging|infiniband|iio|comedi|isdn|bluetooth|net/wireless))/" ];

  guest = {
    early = root ++ virtio ++ [ "drivers/block/xen-blkfront.ko" ];
    all = root ++ virtio ++ [
      "arch/*/kvm"
      "fs/autofs"
      "drivers/block/brd.ko"
      "drivers/char/virtio_console.ko"
      "drivers/net/tun.ko"
      "drivers/net/veth.ko"
      "drivers/net/virtio_net.ko"
      "drivers/net/xen-netfront.ko"
      "drivers/vhost/vhost_net.ko"
      "net/bridge"
      "net/ipv4/netfilter"
      "net/ipv6/netfilter"
      "net/netfilter"
      "net/xfrm"
    ];
  };

  host = {
    early = root ++ virtio ++ map (name: "drivers/${name}") [
      "ata"
      "clk"
      "gpio"
      "mmc"
      "nvme/host"
      "pci"
      "phy"
      "regulator"
      "reset"
      "scsi/megaraid"
      "scsi/mpt3sas"
      "scsi/sd_mod.ko"
      "scsi/virtio_scsi.ko"
      "usb/dwc*"
      "usb/host"
      "usb/storage"
    ];
    all = [ "." ];
  };
}
