# Turns units of nix/os/settings.nix into NixOS's `systemd` options.
units:
let
  inherit (import ../../lib/prelude.nix) mapAttrsToList mergeAll optionals;
  ofType = type: convert: mergeAll (builtins.concatLists (mapAttrsToList
    (name: unit:
      let stem = builtins.match "(.*)[.]${type}" name; in
      optionals (stem != null) [{ ${builtins.head stem} = convert unit; }])
    units));
in
{
  targets = ofType "target" (unit: { unitConfig = unit.Unit; });
  services = ofType "service" (unit: {
    unitConfig = unit.Unit;
    serviceConfig = unit.Service;
    # Switching to a new system must not cut a run short.
    restartIfChanged = false;
  });
}
