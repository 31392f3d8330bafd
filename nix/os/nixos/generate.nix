# A NixOS host, in the image format that it boots from. This is the one file that knows nixos-generators.
{ inputs, module, system }:
{ host, ... }:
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
  format = formats.${host.boot};
in
import ./evaluate.nix {
  inherit inputs host;
  modules = [
    "${inputs.nixos-generators}/format-module.nix"
    "${inputs.nixos-generators}/formats/${format.name}.nix"
    format.adjust
    module
    (import ./host.nix { inherit host system; inherit (format) boot; })
  ];
}
