# What `tare explain` can turn off in a QEMU guest, by parameter, and how a user does the same.
{
  disk = {
    title = "the qcow2 format";
    on = [ "qcow2" ];
    off = "raw";
    advice = "use a raw disk image";
    how = "`format=raw` in QEMU's `-drive`, or `<driver type='raw'/>` in libvirt";
    givesUp = "none in isolation, but the image has no snapshots or backing file";
  };

  cache = {
    title = "the disk's cache mode";
    # The default is not among its values, and `unsafe` is beyond `writeback` already.
    on = [ null "none" "directsync" "writethrough" ];
    off = "writeback";
    advice = "let the host cache the disk";
    how = "`cache=writeback` in QEMU's `-drive`, or `<driver cache='writeback'/>` in libvirt";
    givesUp = "the guest's files take the host's memory, and a crash of the host loses what the guest has not flushed";
  };

  hugepages = {
    title = "the use of small pages";
    off = "on";
    mayFail = true;
    advice = "give the guest huge pages";
    how = "`hugetlb=on` in QEMU's `-object memory-backend-memfd`, or `<memoryBacking><hugepages/></memoryBacking>` in libvirt";
    givesUp = "none in isolation, but the host can neither swap that memory nor lend it to others";
  };

  vhost = {
    title = "networking through QEMU's own process";
    off = "on";
    automatic = true;
    mayFail = true;
    advice = "use vhost-net";
    how = "`vhost=on` in QEMU's `-netdev tap`, or `<driver name='vhost'/>` in libvirt";
    givesUp = "the host's kernel handles the guest's queues, where a process that can be confined did";
  };
}
