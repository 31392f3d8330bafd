let
  # iperf3's own defaults.
  plain = { time = 10; omit = 0; };
in
{
  description = "LSBS: twenty figures, from HPL to a REST server, under Docker, Kubernetes and KVM";
  paper = import ./published/lsbs.nix;
  benchmarks = [
    "hpcc"
    "fio"
    "fio-sequential"
    "fio-bandwidth"
    "fio-sequential-bandwidth"
    "ping"
    "iperf3-send"
    "iperf3-receive"
    "iperf3-udp"
    "blender"
    "sqlite"
    "gan"
    "rest"
  ];
  platforms = [ "native" "native:control" "docker" "kubernetes" "kvm" "kvm+docker" "kvm+kubernetes" ];
  scale = "quick";
  rounds = 5;
  budget = 1200;
  atPaperScale = {
    rounds = 20;
    parameters = { iperf3-send = plain; iperf3-receive = plain; iperf3-udp = plain; };
  };
}
