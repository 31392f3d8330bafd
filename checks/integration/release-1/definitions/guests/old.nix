{ pkgs, ... }:
let
  guest = fields: {
    description = "A test";
    tools = pkgs.set "shell";
    guest = true;
    needsRoot = false;
    state = "old-guest";
    seconds = 1;
    enter = [ ];
    paths = _: { greeting = pkgs.file "greeting" "no such hypervisor"; };
    run = [ "${pkgs.shell}/bin/sh" "-c" "cat $greeting; exit 1" ];
    remedy = "Ask its author.";
  } // fields;
in
{
  old-probed = guest { probe = "old"; };
  old-emulated = guest { emulated = true; nests = true; };
  old-partition = guest { needsPartition = true; nests = true; };
  old-apart = guest { apart = true; };
  old-managed = guest { managed = true; run = [ ]; paths = _: { }; };
}
