# What test_apparmor.py boots: a small system with AppArmor on, whose only service is apparmor.sh.
lab:
let
  target = lab.hosts.x86;
  inherit (target) pkgs;
  runner = platforms: "${import ../boot/runner.nix { inherit pkgs; inherit (target) manifest parsers; } {
    platforms = [ "native" ] ++ platforms;
    host = "x86";
    # The platforms are then up together, each with a namespace of its own.
    schedule = "slices";
    benchmarks = [ "whetstone" ];
  }}/bin/runner";
  named = "options=--security-opt=apparmor=users-own";
  variables = {
    PARSER = "${pkgs.tools "apparmor" { packages = [ "apparmor" ]; programs.apparmor_parser = "sbin/apparmor_parser"; }}/bin/apparmor_parser";
    RUN_DOCKER = runner [ "docker" ];
    RUN_ALL = runner [ "docker" "podman" "lxc" "podman:rootless" ];
    RUN_NAMED = runner [ "docker:${named}" "podman:${named}" ];
  };
in
import ./one-service.nix pkgs "apparmor" variables ./apparmor.sh
