# What is copied to a machine that is reached over SSH: the runner, fixed to one manifest, and the script that starts it.
{ pkgs, manifest, parsers }:
choice:
let
  source = import ./source.nix { inherit pkgs; };
  chosen = manifest choice;
  program = pkgs.program "outpost"
    {
      TARE_MANIFEST = chosen;
      # The user's private files are copied beside the store paths, into a folder that only root can enter.
      TARE_WORKLOADS = builtins.storeDir;
      TARE_PARSERS =
        if choice.workload == null then parsers choice.benchmarks
        else source.parsers { application.folder = ../../benchmarks/application; };
    }
    (source.python (pkgs.set "python-runner") [ "runner" ] "tare_runner.remote.main");
in
pkgs.file "outpost.json" (builtins.toJSON { program = "${program}/bin/outpost"; script = ../../src/tare_cli/ssh/board.sh; manifest = chosen; })
