# The locks that `--era` chooses from. The default one has every benchmark and engine, and another only those it names.
{
  debian-12 = { gcc = "12"; };

  debian-13 = {
    gcc = "14";
    # Folders of benchmarks/, and engines with all their variants.
    tools = [ "bonnie++" "cyclictest" "dbench" "dhrystone" "fio" "hyperfine" "iperf3" "ping" "ramspeed" "sqlite3" "sysbench" "whetstone" ];
    engines = [ "docker" "gvisor" "kvm" "nspawn" "podman" "tcg" "vm" ];
  };
}
