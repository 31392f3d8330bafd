# Starts the units of generated-units.nix in QEMU, under Debian's systemd, with the root and the store that NixOS gives them.
{ pkgs, generated }:
let
  inherit (import ../../nix/lib/prelude.nix) genAttrs lines mapAttrsToList mergeAll;
  inherit (import ../../nix/os/settings.nix) guest units;

  clients = pkgs.tools "systemd-clients" {
    packages = [ "systemd" ];
    programs = genAttrs [ "systemctl" "systemd-run" ] (name: "usr/bin/${name}");
  };
  start = pkgs.program "start-units"
    {
      PATH = "${pkgs.path [ (pkgs.set "namespaces") (pkgs.set "mkfs") pkgs.shell ]}:/usr/bin";
      CLIENTS = clients;
      NIXOS_SYSTEMD = generated.systemd;
      UNITS = toString (builtins.attrNames generated.units);
    } ./start-units.sh;

  # /bin and /lib are links into /usr, so the services see nothing of Debian.
  bareRoot = lines [
    "[Service]"
    "TemporaryFileSystem=/usr"
    "BindReadOnlyPaths=${pkgs.shell}/bin/sh:/usr/bin/sh ${pkgs.shell}/bin/env:/usr/bin/env"
  ];

  system = (import ../../nix/os/debian { inherit pkgs; }).make {
    name = "nixos-units";
    kind = "guest";
    units = units.guestAgent "${start}/bin/start-units";
    files = mergeAll (mapAttrsToList (name: text: { "etc/systemd/system/${name}" = text; }) generated.units) // {
      "etc/systemd/system/run-benchmarks.service.d/root.conf" = bareRoot;
      "etc/systemd/system/tare-boot.service.d/root.conf" = bareRoot;
      "etc/tare.toml" = lines (mapAttrsToList (key: value: "${key} = ${builtins.toJSON value}") generated.settings);
      "etc/tare-contents" = toString (map import generated.programs);
    };
  };
in
pkgs.run "nixos-units"
{
  inherit (system) kernel initrd image;
  inherit (pkgs.board) machine cpu console;
  inherit (guest) systemDisk;
  tools = [ (pkgs.set "qemu-${pkgs.arch}") ];
} ''
  truncate -s 4G scratch.img
  timeout 2400 qemu -nodefaults -no-user-config -display none -no-reboot -accel tcg -machine $machine -cpu $cpu -m 2G \
    -kernel $kernel -initrd $initrd -serial file:$out -append "console=$console quiet panic=-1 systemd.unit=tare-guest.service tare.emulated" \
    -drive if=none,id=a,format=raw,readonly=on,file=$image -device virtio-blk-pci,drive=a,serial=$systemDisk \
    -drive if=none,id=b,format=raw,file=scratch.img -device virtio-blk-pci,drive=b
''
