# NixOS hosts and containers, each in its format. This is the one file that knows nixos-generators.
{ inputs, module, system }:
let
  formats = {
    efi = { name = "raw-efi"; boot = "/boot"; adjust = { }; };
    raspberry-pi = {
      name = "sd-aarch64";
      boot = "/boot/firmware";
      adjust = { lib, ... }: {
        # Results go on this partition, which is otherwise small and never mounted.
        sdImage = { firmwareSize = 512; compressImage = false; };
        fileSystems."/boot/firmware".options = lib.mkForce [ "nofail" ];
        # Its base profile brings a module that would have to be compiled.
        boot.supportedFilesystems.zfs = lib.mkForce false;
      };
    };
  };

  evaluate = host: format: modules: import ./evaluate.nix {
    inherit inputs host;
    modules = [ "${inputs.nixos-generators}/format-module.nix" "${inputs.nixos-generators}/formats/${format}.nix" ] ++ modules;
  };

  output = { config, ... }: config.system.build.${config.formatAttr} // { inherit config; };
  container = format: target: runBenchmarks: output (evaluate target.host format [ (import ./container.nix runBenchmarks) ]);
in
{
  inherit output;

  host = { host, ... }: benchmarks:
    let format = formats.${host.boot}; in
    evaluate host format.name [ format.adjust module (import ./host.nix { inherit host system benchmarks; inherit (format) boot; }) ];

  nspawn = container "lxc";

  # The format gives only a root, which an engine would have to be told how to start.
  oci = target: runBenchmarks:
    let root = container "docker" target runBenchmarks; in
    target.pkgs.oci "nixos-oci-${target.host.name}"
      {
        tag = "localhost/tare-nixos-${target.host.name}:latest";
        layer = target.pkgs.run "nixos-root.tar" { inherit root; } "xzcat $root/tarball/*.tar.xz >$out";
        config.Cmd = [ "/init" ];
      } // { inherit (root) config; };
}
