# The `systemd` options of a guest or a container that runs the benchmarks once it is up, and then ends.
{
  targets.run-benchmarks.wantedBy = [ "multi-user.target" ];
  services.run-benchmarks.unitConfig = { SuccessAction = "poweroff"; FailureAction = "poweroff"; };
}
