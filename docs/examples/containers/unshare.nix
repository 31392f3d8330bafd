# The least that can be called a container: new namespaces around the image's files.
{ pkgs, isolation, ... }:
let
  tools = pkgs.tools "unshare" { packages = [ "util-linux" ]; programs.unshare = "usr/bin/unshare"; };
  enterRoot = isolation.script "enter-root" ./unshare.sh;

  variant = description: settings: {
    inherit description settings tools;
    kind = "container";
    requires = [{ need = "root"; }];
    remedy = "It needs PID, mount, IPC and user namespaces in the kernel.";
    seconds = 0.1;

    parameters.userns = {
      description = "Whether it gets a user namespace";
      default = "off";
      values = {
        off.facts.user_namespace = "no";
        on = { options = [ "--map-root-user" ]; facts.user_namespace = "yes"; };
      };
    };

    state = "unshare";
    enter = [ ];
    inherit (isolation.unpacked) load keepsWrites;
    run = [ "${tools}/bin/unshare" "--pid" "--fork" "--mount" "--ipc" "$options" enterRoot "$state/root" ];
  };
in
{
  unshare = variant "New namespaces and a plain folder as the root" { };
  "unshare:user" = variant "The same, in a user namespace" { userns = "on"; };
}
