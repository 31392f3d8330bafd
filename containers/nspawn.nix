{ pkgs
, isolation
, ...
}:
let
  root = pkgs.root "nspawn" {
    packages = [ "systemd-container" ];
    # Only machinectl and the importer use these.
    without = [ "systemd" "dbus" "dbus-broker" "libcurl4" ];
    files = isolation.accounts // {
      "etc/machine-id" = "74617265746172657461726574617265\n";
      "usr/lib/os-release" = "ID=tare\n";
    };
  };
  cgroup = isolation.script "nspawn-cgroup" ./scripts/nspawn-cgroup.sh;
in
{
  nspawn = {
    description = "systemd-nspawn, in a plain directory and on the host's network";
    kind = "container";
    requires = [{ need = "root"; }];
    tools = root;
    state = "nspawn";
    seconds = 0.3;
    cgroups = "stock, where the run has some";
    stock = { inherit (import ./shared/stock.nix) cgroups; };
    enter = isolation.roomAsInit root ++ [ cgroup "prepare" ];
    inherit (isolation.unpacked) load keepsWrites;
    # An application's containers share the folder, which nspawn would lock. /tmp is the image's, as in the others.
    run = [ cgroup "enter" "$run" ] ++ isolation.inRoom [ "SYSTEMD_NSPAWN_LOCK=0" "SYSTEMD_NSPAWN_TMPFS_TMP=0" "systemd-nspawn" "--quiet" "--register=no" "--keep-unit" "--pipe" "--machine=tare$instance" "--directory=$state/root" "$devices" ];
    device = "--bind=$path";
    volume = "--bind=$source:$target";
    readOnlyVolume = "--bind-ro=$source:$target";
    remedy = "It needs cgroup v2 that root can write to, or the name=systemd hierarchy of cgroup v1.";
  };
}
