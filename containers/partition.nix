# The control for a guest on a partition. Against plain native, that guest would be a comparison of two drives.
{ pkgs, ... }:
let
  tools = pkgs.set "mkfs";
  program = pkgs.program "partition" { PATH = pkgs.path [ tools (pkgs.set "namespaces") pkgs.shell ]; } ./scripts/partition.sh;
in
{
  "native:partition" = {
    description = "No isolation, with its files on the block device that --partition names, which it overwrites";
    inherit tools;
    kind = "container";
    requires = [
      { need = "root"; }
      { need = "setting"; name = "partition"; cause = "no block device was named for it"; remedy = "Give --partition an empty one, which it overwrites."; }
    ];
    state = "partition";
    seconds = 1;
    enter = [ "${program}/bin/partition" "mount" "$partition" ];
    run = [ ];
    undo = [ "${program}/bin/partition" "erase" "$partition" ];
    remedy = "It needs ext4 in the kernel.";
  };
}
