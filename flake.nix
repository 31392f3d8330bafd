{
  description = "What containers and virtual machines cost against bare metal";

  outputs = { self }:
    let
      lib = import ./lib;
      lab = lib.mkFlake { };
    in
    lab
    // { inherit lib; }
    // import ./checks/outputs.nix { inherit lib; };
}
