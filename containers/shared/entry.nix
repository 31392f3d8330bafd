# How an engine gets its stock mechanisms in its room, and what removes those that would outlive the room.
{ isolation }:
rec {
  rootless = [ (isolation.script "mechanisms" ../scripts/mechanisms.sh) ];
  asRoot = rootless ++ [ "--apparmor-namespace=$run" ];
  undo = [ (isolation.script "remove-profiles" ../scripts/remove-profiles.sh) "$run" ];
}
