# The parts of a small system for emulated.py. It runs one script, with these variables, and then powers off.
pkgs: name: variables: source:
let
  PATH = "${pkgs.path [ (pkgs.set "namespaces") (pkgs.set "mkfs") pkgs.shell ]}:/usr/sbin:/usr/bin";
  script = pkgs.program "${name}-test" (variables // { inherit PATH; }) source;
  system = (import ../../nix/os/debian { inherit pkgs; }).make {
    inherit name;
    kind = "guest";
    units."test.service" = {
      Unit = { SuccessAction = "poweroff-immediate"; FailureAction = "poweroff-immediate"; };
      Service = { Type = "oneshot"; ExecStart = "${script}/bin/${name}-test"; Environment = "HOME=/root"; StandardOutput = "journal+console"; };
    };
  };
in
pkgs.file "${name}.json" (builtins.toJSON (system // { qemu = import ../../nix/emulation/mended-qemu.nix { inherit pkgs; }; }))
