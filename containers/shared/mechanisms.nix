# What `tare explain` can turn off in Podman and Docker, by parameter, and how a user does the same.
let
  stock = import ./stock.nix;
in
{
  storage = {
    title = "the overlay layer";
    off = "volume";
    advice = "write to a volume";
    how = "`--volume DIR:DIR`, or `volumes:` in Compose";
    givesUp = "the files outlive the container, which can change that folder of the host";
    misses = "Only the working folder, /scratch/work, was put on a volume. Files elsewhere stayed in the overlay layer.";
  };

  network = {
    title = "the container's own network";
    off = "host";
    replaces = [ "proxy" ];
    advice = "use the host's network";
    how = "`--network=host`, or `network_mode: host` in Compose";
    givesUp = "the container can reach and listen on every address of the host, loopback included";
  };

  proxy = {
    title = "the userland proxy";
    off = "off";
    on = [ "on" ];
    advice = "let the kernel forward the port";
    how = "`\"userland-proxy\": false` in /etc/docker/daemon.json, or connect to the container's own address";
    givesUp = "none for the container, but Docker then routes loopback's addresses to its bridge, and not ::1";
    compares = "With and without the proxy, the load came over the same link, and not over loopback.";
  };

  slirp = {
    title = "the program slirp4netns";
    off = "off";
    replaces = [ "mtu" ];
    mayFail = true;
    advice = "let pasta carry the traffic";
    how = "`--network=pasta`, from Podman 4.4 on";
    givesUp = "none in isolation";
  };

  mtu = {
    title = "the large MTU of slirp4netns";
    off = "1500";
    advice = "lower the MTU";
    how = "`--network=slirp4netns:mtu=1500`";
    givesUp = "none in isolation, but bulk transfers may be slower";
  };

  seccomp = {
    title = "the seccomp filter";
    off = "off";
    advice = "run without the filter";
    how = "`--security-opt seccomp=unconfined`, or `security_opt: [\"seccomp=unconfined\"]` in Compose";
    givesUp = "every system call reaches the kernel, so more of its bugs are within reach";
  };

  apparmor = {
    title = "the AppArmor profile";
    off = "off";
    inherit (stock.AppArmor) facts;
    advice = "run without the profile";
    how = "`--security-opt apparmor=unconfined`, or `security_opt: [\"apparmor=unconfined\"]` in Compose";
    givesUp = "the profile no longer denies mounts, or writes to /proc and /sys";
  };

  runtime = {
    title = "the runtime runc";
    off = "crun";
    inherit (stock.runc) facts;
    advice = "start it with crun";
    how = "`--runtime=crun`, or `runtime: crun` in Compose, once the engine has that runtime";
    givesUp = "none in isolation";
  };

  cgroups = {
    title = "the container's cgroup";
    off = "off";
    inherit (stock.cgroups) facts;
    carries = [ "cpus" "cpuset" "memory" "options" "runtime" ];
    advice = "run without a cgroup";
    how = "`--cgroups=disabled` in Podman. Docker has no flag, and needs crun with `--cgroup-manager=disabled` as its runtime";
    givesUp = "its CPU, memory, processes and devices can no longer be limited or accounted for";
    compares = "Native is in a cgroup too, so the gain of cgroups is that of one level of them, and not their whole cost.";
  };

  cpus = {
    title = "the CPU quota";
    replaces = [ "threads" ];
    advice = "remove the quota";
    how = "leave out `--cpus`, or `cpus:` in Compose";
    givesUp = "the container can take CPU time from its neighbours";
  };

  cpuset = {
    title = "the choice of CPUs";
    advice = "allow every CPU";
    how = "leave out `--cpuset-cpus`, or `cpuset:` in Compose";
    givesUp = "the container competes on the CPUs that were kept for others";
  };

  memory = {
    title = "the memory limit";
    advice = "remove the memory limit";
    how = "leave out `--memory`, or `mem_limit:` in Compose";
    givesUp = "the container can use up the host's memory";
  };

  options = {
    title = "the list of further options";
    advice = "leave out those options";
    how = "remove `options` from the platform";
    givesUp = "whatever those options restrict is allowed again";
  };
}
