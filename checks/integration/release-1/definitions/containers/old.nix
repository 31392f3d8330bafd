{ pkgs, ... }:
let
  sh = script: [ "${pkgs.shell}/bin/sh" "-ec" script "sh" ];
  engine = fields: {
    description = "A test";
    tools = pkgs.set "shell";
    kind = "container";
    requires = [{ need = "root"; }];
    state = "old";
    seconds = 1;
    enter = [ ];
    run = sh ''exec "$$@"'';
    remedy = "Ask its author.";
  } // fields;
in
{
  old-defaults = engine { };

  # It starts only after its service and its `load`, and through its `enter`.
  old-container = engine {
    requires = [ ];
    enter = [ "${pkgs.shell}/bin/env" "ENTERED=yes" ];
    services = [{ command = sh "mkdir -p $state; touch $state/served; echo serving; exec sleep 600"; ready = "serving"; }];
    load = [ (sh "test -f $oci; test -f $rootfs; echo $tag $run >$state/loaded") ];
    run = sh ''
      test -e $state/served; test -s $state/loaded; test "$$ENTERED"
      [ "$$1" != --realtime ] || shift
      exec "$$@"
    '' ++ [ "$devices" ];
    cgroups = "its own";
    device = "--device=$path";
    realtime = [ "--realtime" ];
    connects = false;
    keepsWrites = true;
  };

  old-kept = engine {
    keeper = { start = sh "echo the keeper ran; exit 1"; undo = sh "true"; };
  };

  old-cluster = engine {
    kind = "cluster";
    requires = [{ need = "setting"; name = "kubeconfig"; }];
    cluster = { peer = sh "false"; address = sh "false"; undo = sh "true"; };
  };

  old-unsupported = engine { requires = [{ need = "impossible"; cause = "it was made for another kind of host"; }]; };
  old-unavailable = engine { available = false; };
}
