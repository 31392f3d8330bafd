{ pkgs, ... }: {
  whetstone = {
    description = "Whetstone as defined in 1976, in double precision: floating-point work, on one core";
    tools = pkgs.compile "whetstone" { sources = [ ./whetstone.c ]; flags = [ "-fno-tree-vectorize" ]; };
    command = [ "whetstone" "$loops" ];
    metrics.mwips = { unit = "MWIPS"; better = "higher"; };
    slices = import ../short-slices.nix "whetstone" 2500;
    # A loop is 100,000 Whetstone instructions.
    scales = {
      smoke = { seconds = 0.1; loops = 10; };
      quick = { seconds = 1; loops = 60000; };
      paper = { seconds = 900; loops = 50000000; };
    };
  };
}
