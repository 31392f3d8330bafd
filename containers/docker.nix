{ pkgs, isolation, ... }:
let
  shared = import ./shared/oci.nix { inherit pkgs; };
  dockerd = import ./shared/dockerd.nix { inherit pkgs isolation; };

  variant = description: settings: dockerd.engine { } // {
    inherit description settings;
    parameters = shared.parameters // { inherit (dockerd) proxy; };
    stock = import ./shared/stock.nix;
    tools = dockerd.root;
    state = "docker";
  };
in
{
  docker = variant "Docker, on its own overlay layer and default bridge" { };
  "docker:volume" = variant "Docker, writing to a bind mount" { storage = "volume"; };
  "docker:unconfined" = variant "Docker without its seccomp filter" { seccomp = "off"; };
}
