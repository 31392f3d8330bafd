{ pkgs, ... }:
let
  guest = fields: {
    description = "A test";
    tools = pkgs.set "shell";
    kind = "guest";
    requires = [ ];
    state = "old-guest";
    seconds = 1;
    enter = [ ];
    paths = _: { greeting = pkgs.file "greeting" "no such hypervisor"; };
    run = [ "${pkgs.shell}/bin/sh" "-c" "cat $greeting; exit 1" ];
    remedy = "Ask its author.";
  } // fields;
in
{
  old-probed = guest { requires = [{ need = "boot-test"; name = "old"; }]; };
  old-emulated = guest { emulated = true; nests = true; };
  old-partition = guest { requires = [{ need = "setting"; name = "partition"; }]; nests = true; };
  old-apart = guest { requires = [{ need = "hypervisor"; name = "xen"; }]; };
  old-managed = guest { kind = "managed"; requires = [{ need = "setting"; name = "vm"; }]; run = [ ]; paths = _: { }; };
}
