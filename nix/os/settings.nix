# What every host and guest is set to, as data. The Debian-based and the NixOS systems both read it.
let
  # Output goes to the console as well as the journal, since nobody can log in there.
  loud = { StandardOutput = "journal+console"; StandardError = "journal+console"; };
in
{
  kernelArguments = {
    host = [ "consoleblank=0" "audit=0" "loglevel=4" ];
    # A panic resets at once, which ends QEMU.
    guest = [ "panic=-1" "audit=0" "loglevel=4" ];
    # These spare QEMU much work, such as translating each library again at every address, or calibrating a timer.
    emulated = [ "norandmaps" "mitigations=off" "init_on_alloc=0" "noapictimer" "no_timer_check" "cryptomgr.notests" ];
  };

  sysctls = {
    # Its interrupts would be counted in the benchmarks.
    "kernel.nmi_watchdog" = 0;
    "vm.swappiness" = 1;
  };

  # What engines open or use without asking for it to be loaded.
  modules = [ "overlay" "tun" "veth" "bridge" "br_netfilter" "vhost_net" ];

  guest = {
    # The serial numbers of its disks, the name of its virtio-serial port, and the address of its network card.
    systemDisk = "tare-system";
    scratchDisk = "tare-scratch";
    port = "tare";
    mac = "02:00:00:00:00:01";
    # Xen's disks have no serial numbers, and without QEMU it has no such port. So the guest calls its launcher by TCP.
    xen = { systemDisk = "xvda"; scratchDisk = "xvdb"; port = 7019; };
    # As the papers set it.
    disk = { cache = "none"; aio = "native"; };
  };

  # systemd units by section. Each function takes the command that its service runs.
  units = {
    runBenchmarks = command: {
      "run-benchmarks.target".Unit = {
        Description = "Run the benchmarks";
        Requires = "run-benchmarks.service";
        # NixOS would otherwise start it again at each switch to a new system.
        X-OnlyManualStart = true;
      };
      "run-benchmarks.service" = {
        Unit.Description = "Tare's benchmarks";
        Service = loud // {
          Type = "oneshot";
          ExecStart = command;
          Environment = "HOME=/root";
          # Docker and nspawn want many files, and nspawn a cgroup of its own.
          LimitNOFILE = 524288;
          TasksMax = "infinity";
          Delegate = true;
        };
      };
    };

    # A guest that is started for one command boots to this alone.
    guestAgent = command: {
      "tare-guest.service" = {
        Unit = {
          Description = "Tare's guest agent";
          DefaultDependencies = false;
          SuccessAction = "poweroff-immediate";
          FailureAction = "poweroff-immediate";
        };
        Service = {
          Type = "oneshot";
          ExecStart = command;
          StandardOutput = "tty";
          StandardError = "tty";
          LimitNOFILE = 524288;
          TasksMax = "infinity";
          Delegate = true;
        };
      };
    };
  };
}
