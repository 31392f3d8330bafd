{
  description = "Definitions that use each field which the first release documented";

  inputs.tare.url = "flake:tare";

  outputs = { tare, ... }: tare.lib.mkFlake { roots = [ ./. ]; };
}
