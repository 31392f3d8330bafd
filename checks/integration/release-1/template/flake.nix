{
  description = "Tare, with a benchmark and a host of my own";

  # Where your copy of Tare is: `nix registry add tare URL`, or write the URL here.
  inputs.tare.url = "flake:tare";

  # Definitions are read from benchmarks/, hosts/, studies/, containers/ and guests/ beside this file.
  outputs = { tare, ... }: tare.lib.mkFlake { roots = [ ./. ]; };
}
