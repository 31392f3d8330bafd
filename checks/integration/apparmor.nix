# What test_apparmor.py boots: a small system with AppArmor on, whose only service is apparmor.sh.
lab:
let
  target = lab.hosts.x86;
  inherit (target) pkgs;
  debian = import ../../nix/os/debian { inherit pkgs; };
  runner = platforms: "${import ../boot/runner.nix { inherit pkgs; inherit (target) manifest parsers; } {
    platforms = [ "native" ] ++ platforms;
    host = "x86";
    # The platforms are then up together, each with a namespace of its own.
    schedule = "slices";
    benchmarks = [ "whetstone" ];
  }}/bin/runner";
  named = "options=--security-opt=apparmor=users-own";
  script = pkgs.program "apparmor-test"
    {
      PATH = "${pkgs.path [ (pkgs.set "namespaces") (pkgs.set "mkfs") pkgs.shell ]}:/usr/sbin:/usr/bin";
      PARSER = "${pkgs.tools "apparmor" { packages = [ "apparmor" ]; programs.apparmor_parser = "sbin/apparmor_parser"; }}/bin/apparmor_parser";
      RUN_DOCKER = runner [ "docker" ];
      RUN_ALL = runner [ "docker" "podman" "lxc" "podman:rootless" ];
      RUN_NAMED = runner [ "docker:${named}" "podman:${named}" ];
    } ./apparmor.sh;
  system = debian.make {
    name = "apparmor";
    kind = "guest";
    units."test.service" = {
      Unit = { SuccessAction = "poweroff-immediate"; FailureAction = "poweroff-immediate"; };
      Service = { Type = "oneshot"; ExecStart = "${script}/bin/apparmor-test"; Environment = "HOME=/root"; StandardOutput = "journal+console"; };
    };
  };
in
pkgs.file "apparmor.json" (builtins.toJSON (system // { qemu = pkgs.set "qemu-amd64"; }))
