# What `tare check` uses beyond `nix flake check`, which must not need Debian 13's files or nixpkgs.
lab: {
  tools = {
    python = lab.pkgs.set "python-dev";
    shellcheck = lab.pkgs.set "shellcheck";
    hyperfine = lab.pkgs.tools "hyperfine" { packages = [ "hyperfine" ]; programs.hyperfine = "usr/bin/hyperfine"; };
    nginx = lab.pkgs.tools "nginx" { packages = [ "nginx" ]; without = [ "nginx-common" "iproute2" ]; programs.nginx = "usr/sbin/nginx"; };
    http-load = import ../instruments/http { inherit (lab) pkgs; };
    nix = lab.newer.set "nix";
    boot-raspi4b = (import ./boot lab lab.hosts.rpi4).raspi4b;
    boot-released = builtins.mapAttrs (_: host: (import ./boot lab host).released) lab.hosts;
    boot-realtime = (import ./boot lab lab.hosts.x86).realtime;
    boot-study = (import ./boot lab lab.hosts.x86).study;
    # By part, the lines to print.
    evaluated = outputs: builtins.mapAttrs (name: _: import ./nixos/assertions.nix outputs name) lab.hosts // {
      study = "nixos.image-rpi4.for.csp ${outputs.nixos.image-rpi4.for.csp.drvPath}\n";
      test = "nixos.test ${outputs.nixos.test.drvPath}\n";
    };
  };
}
