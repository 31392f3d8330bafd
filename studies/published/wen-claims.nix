# The findings that Wen et al. report in both 2023 and 2024. `at` has the place of each subject in the paper.
at:
let
  inherit (import ./claims.nix) claim differing faster loses onRealLink slower within;
  names = { podman = "Podman"; docker = "Docker"; nspawn = "nspawn"; };
  each = engines: make: map (engine: make engine names.${engine}) engines;
  all = each [ "podman" "docker" "nspawn" ];
  layered = each [ "podman" "docker" ];
  # Their guest was on a partition, so its control is native on that same one.
  onPartition = form: form "kvm:partition" "native:partition";

  memory = [ "ramspeed" "int_read" "int_write" "float_read" "float_write" ];
  creating = [ "bonnie++" "seq_create" "ran_create" ];
  deleting = [ "bonnie++" "seq_del" "ran_del" ];
  dbench = [ "dbench" "throughput" ];
  sending = [ "iperf3-send" "received" ];
  start = [ "driving-stack" "total_first" ];
in
builtins.concatLists [
  (all (engine: name: claim at.cpu "${name} costs integer work under 5%" [ "dhrystone" "dhrystones" ] (within 5 engine "native" "96 to 100%")))
  (all (engine: name: claim at.cpu "${name} costs floating-point work under 5%" [ "whetstone" "mwips" ] (within 5 engine "native" "100 to 101%")))
  (all (engine: name: claim at.memory "${name} costs memory bandwidth under 5%" memory (within 5 engine "native" "99 to 100%")))
  (all (engine: name: claim at.network "${name} costs TCP under 5%" sending (onRealLink (within 5 engine "native" "100%"))))
  (layered (engine: name: claim at.disk "${name} loses about 40% in creating files" creating (loses engine "native" 33 41)))
  (layered (engine: name: claim at.disk "${name} loses 6 to 15% in dbench" dbench (loses engine "native" 6 15)))
  [
    (claim at.disk "nspawn creates files faster than Docker" creating (faster "nspawn" "docker" "149 to 164%"))
    (claim at.disk "nspawn costs dbench under 5%" dbench (within 5 "nspawn" "native" "99%"))
    (claim at.cpu "KVM compiles a kernel slower than Podman" [ "kernel-build" "kernels" ] (slower "kvm" "podman" "90 to 94%"))
    (claim at.memory "KVM costs more memory bandwidth than Docker" memory (slower "kvm" "docker" "92 to 98%"))
    (claim at.network "KVM costs TCP under 7%" sending (onRealLink (within 7 "kvm" "native" "95 to 97%")))
    (claim at.disk "KVM loses about 35% in dbench" dbench (onPartition loses 35 35))
    (claim at.disk "KVM loses about 35% in deleting files" deleting (onPartition loses 33 37))
    (claim at.formats "A guest's disk is faster on a partition than in qcow2" [ "bonnie++" "put_block" ]
      (faster [ "kvm:partition" "native" ] [ "native:partition" "kvm:qcow2" ] "a plot"))
    (claim at.start "The application starts slower in one Docker container" start (slower "docker" "native" "75 to 82%"))
    (claim at.start "It starts slower in KVM" start (slower "kvm" "native" "81 to 91%"))
    (claim at.start "It starts faster in ten pods than on bare metal" start
      (differing "they attribute it to ROS's launcher, which slows with its number of nodes, and the stand-in has none" (faster "kubernetes@10" "native" "106%")))
  ]
]
