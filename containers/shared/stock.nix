# Mechanisms that engines use when their packages set them up, by name, with the facts that show each to be there.
# One that is missing is reported, unless the user has set a parameter that `unless` names.
{
  cgroups = { facts.own_cgroup = "yes"; unless = [ "cgroups" ]; };
  runc = { facts.runtime = "runc"; unless = [ "cgroups" "runtime" ]; };
  AppArmor = { facts.apparmor = ".+ \\(enforce\\)"; unless = [ "apparmor" ]; };
  "bridge filtering" = { facts.bridge_filtering = "on"; unless = [ "network=host" ]; };
}
