# A Debian-based system: a kernel, an initrd, and a read-only root that holds systemd and a store.
# `isRealtime` takes the kernel that Debian builds with PREEMPT_RT.
{ pkgs, isRealtime ? false }:
let
  inherit (builtins) listToAttrs;
  inherit (import ../../lib/prelude.nix) lines mapAttrsToList;
  settings = import ../settings.nix;
  drivers = import ./drivers.nix;
  tools = [ (pkgs.native.set "disks") ];

  packaged = pkgs.root "linux" (pkgs.sets.${if isRealtime then "linux-realtime" else "linux"} // { drop = drivers.unwanted; });
  linux = pkgs.byEra {
    debian-12 = packaged;
    # Its modules are compressed, and drivers.nix names plain ones.
    debian-13 = pkgs.run "linux-unpacked" { inherit packaged; } "cp -r $packaged $out; chmod -R u+w $out; find $out -name '*.ko.xz' | xargs unxz";
  };

  unpackedKernel = pkgs.byEra {
    debian-12 = pkgs.python "kernel" [ "vmlinux.py" ] { inherit linux; };
    debian-13 = pkgs.run "kernel" { inherit linux; tools = [ (pkgs.builder.set "zstd") ]; } ./unzstd-kernel.sh;
  };

  # The named modules and what they depend on, indexed for modprobe.
  modules = name: patterns: pkgs.run "modules-${name}" { inherit linux patterns tools; } ./modules.sh;

  initrd = kind: pkgs.run "initrd-${kind}"
    {
      inherit tools;
      modules = modules "initrd-${kind}" drivers.${kind}.early;
      busybox = "${pkgs.set "shell"}/bin/busybox";
      init = ./init.sh;
    } ./initrd.sh;

  prefixed = prefix: set: listToAttrs (mapAttrsToList (name: value: { name = prefix + name; inherit value; }) set);
  masked = names: listToAttrs (map (name: { name = "etc/systemd/system/${name}"; value = "/dev/null"; }) names);
in
{
  inherit linux;

  # `kind` is host or guest. Store paths that `files`, `links` or `units` name are copied in with their closures.
  make = { name, kind, units, files ? { }, links ? { } }:
    let
      base = pkgs.root kind pkgs.sets."${kind}-system";
      # Apart from the packages, which are slow to unpack and do not change.
      own = pkgs.root "${name}-settings" {
        packages = [ ];
        files = {
          "etc/hostname" = "tare-${kind}\n";
          "etc/machine-id" = "";
          "etc/passwd" = "root:x:0:0:root:/root:/bin/sh\nsshd:x:100:65534::/run/sshd:/bin/false\nnobody:x:65534:65534::/:/bin/false\n";
          "etc/group" = "root:x:0:\nnogroup:x:65534:\n";
          # No password matches a star.
          "etc/shadow" = "root:*:1::::::\nsshd:*:1::::::\nnobody:*:1::::::\n";
          "etc/sysctl.d/tare.conf" = lines (mapAttrsToList (key: value: "${key} = ${toString value}") settings.sysctls);
          "etc/modules-load.d/tare.conf" = lines settings.modules;
          "usr/lib/os-release" = "ID=tare\nID_LIKE=debian\nPRETTY_NAME=\"Tare, from Debian ${pkgs.lock.release.version}\"\n";
        } // prefixed "etc/systemd/system/" (import ../units.nix units) // files;
        # There is no password to log in with, and nothing may wake up during a benchmark.
        links = masked [ "getty.target" "systemd-firstboot.service" "timers.target" "systemd-networkd-wait-online.service" ]
          // { "etc/os-release" = "usr/lib/os-release"; } // links;
      };
    in
    {
      kernel =
        if kind == "guest" then unpackedKernel
        else pkgs.run "kernel" { inherit linux; } "cp $linux/boot/vmlinuz-* $out";
      initrd = initrd kind;
      image = pkgs.run "${name}.squashfs"
        {
          inherit tools;
          layers = [ base (modules kind drivers.${kind}.all) own ];
          closure = pkgs.closure own;
          inherit own;
        } ./squashfs.sh;
    };
}
