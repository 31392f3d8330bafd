{ pkgs, isolation, ... }:
let
  root = pkgs.root "lxc" {
    packages = [ "lxc" "apparmor" "iptables" "dash" ];
    # The containers get fixed addresses.
    without = [ "dnsmasq-base" ];
    files = isolation.accounts;
    links."usr/sbin/iptables" = "usr/sbin/xtables-nft-multi";
  };
  entry = import ./shared/entry.nix { inherit isolation; };
  script = isolation.script "lxc" ./scripts/lxc.sh;
in
{
  # lxc-start, the usual way, boots an init system and loses the command's exit status.
  lxc = {
    description = "LXC as root with Debian's default settings, in a plain directory and on its bridge, through lxc-execute";
    kind = "container";
    requires = [{ need = "root"; }] ++ map (name: { need = "module"; inherit name; }) [ "veth" "bridge" "nf_tables" ];
    tools = root;
    state = "lxc";
    seconds = 0.5;
    cgroups = "stock, where the run has some";
    # Its profile has an AppArmor namespace of its own, in which a process seems unconfined. So LXC's settings are read.
    stock = { inherit (import ./shared/stock.nix) cgroups; AppArmor.facts.lxc_profile = "generated"; };
    inspect = [ [ script "describe" ] ];
    enter = isolation.roomAsInit root ++ entry.asRoot ++ [ "--without-bridge-filter" script "bridge" ];
    inherit (entry) undo;
    inherit (isolation.unpacked) load keepsWrites;
    run = [ script "execute" "tare$instance" "$state" "$devices" ];
    publish = [ "--publish=$port" ];
    remedy = "It needs veth, bridge and nftables in the kernel.";
  };
}
