# What Podman and Docker share, since they take the same options: requirements, parameters and stock mechanisms.
{ pkgs }:
let
  needsCgroups = [{ need = "cgroups"; }];
  # The benchmarks that can be reached through a published port listen on this one.
  port = toString (import ../../instruments/call-back/port.nix);
  mechanisms = import ./mechanisms.nix;

  limit = description: fields: { inherit description; requires = needsCgroups; } // fields;
in
rec {
  requiresAsRoot = [{ need = "root"; }]
    ++ map (name: { need = "module"; inherit name; remedy = "Install the kernel's full set of modules."; }) [ "overlay" "veth" "bridge" "nf_tables" ];

  # Tare's own networks, outside any container, are all in 198.18.0.0/15.
  routes = {
    host = "to 198\\.1[89]\\..*";
    bridge = "to (?!198\\.1[89]\\.).*";
  };

  # `address` is where the port is published: nothing for everywhere, or an address and a colon.
  publish = address: [ "--publish=${address}$port:$port" ];
  published = address: route: { options = [ "--publish=${address}${port}:${port}" ]; publish = publish address; publishes = true; facts.default_route = route; };

  parameters = builtins.mapAttrs (name: parameter: parameter // { mechanism = mechanisms.${name} or null; }) {
    storage = {
      description = "Where the working folder is: in the container's own overlay layer, or on a bind mount";
      default = "layer";
      values = {
        layer.facts.scratch_filesystem = "overlay";
        volume = { options = [ "--volume=$scratch:/scratch" ]; facts.scratch_filesystem = "(?!overlay).*"; };
      };
    };

    network = {
      description = "The default bridge, the host's own network, or the bridge with traffic coming in by a published port";
      default = "bridge";
      values = {
        bridge = { publish = publish ""; facts.default_route = routes.bridge; };
        host = { options = [ "--network=host" ]; facts.default_route = routes.host; };
        published = published "" routes.bridge;
      };
    };

    runtime = {
      description = "The OCI runtime that starts the container";
      values = {
        runc = { options = [ "--runtime=runc" ]; requires = needsCgroups; facts.runtime = "runc"; };
        crun = { options = [ "--runtime=crun" ]; facts.runtime = "crun"; };
      };
    };

    seccomp = seccompWith [ ];

    apparmor = {
      description = "The engine's default AppArmor profile";
      values = {
        on.facts = (import ./stock.nix).AppArmor.facts;
        off = { options = [ "--security-opt=apparmor=unconfined" ]; facts.apparmor = "unconfined|absent"; };
      };
    };

    cgroups = {
      description = "Whether the container has a cgroup of its own";
      values = {
        on = { requires = needsCgroups; facts.own_cgroup = "yes"; };
        off = { setup = [ "--without-cgroups" ]; facts.own_cgroup = "no"; };
      };
    };

    cpus = limit "A quota of CPU time, in CPUs, from 0.01" {
      pattern = "(?=.*[1-9])[0-9]{0,3}(\\.[0-9]{1,2})?";
      format = "number";
      example = "0.5";
      options = [ "--cpus=$value" ];
      quota = true;
      facts.cpu_limit = "$value";
    };

    cpuset = limit "The CPUs that it may run on" {
      pattern = "[0-9]{1,4}(-[0-9]{1,4})?(,[0-9]{1,4}(-[0-9]{1,4})?)*";
      format = "cpu-list";
      example = "0-1";
      options = [ "--cpuset-cpus=$value" ];
      facts.allowed_cpus = "$value";
    };

    memory = limit "A limit of memory, in m or g" {
      pattern = import ./size.nix;
      format = "mebibytes";
      example = "256m";
      options = [ "--memory=\${value}m" ];
      facts.memory_limit = "$value MiB";
    };

    # The runner adds the devices and the driver's libraries, since only the machine that runs knows them.
    gpus = {
      description = "Whether it gets the machine's GPUs, with their driver's libraries";
      values = { none = { }; all.facts.gpu_devices = "/dev/.*"; };
    };

    options = {
      description = "Further options of the engine's `run`, which are passed as they are";
      pattern = "-.*";
      format = "words";
      example = "--cap-drop=ALL";
      # With no cgroup, an engine drops these options with at most a warning.
      matching = {
        "--(cpu|memory|pids-limit|blkio|device-(read|write)|cgroup-conf).*|-[cm].*" = { requires = needsCgroups; facts.own_cgroup = "yes"; };
        "--(cpus|cpu-quota)(=.*)?" = { quota = true; facts.cpu_limit = "[0-9.]+"; };
        "--memory(=.*)?|-m.*".facts.memory_limit = "[0-9.]+ MiB";
        # The run's own AppArmor namespace would hide a profile that the user has loaded.
        "(--security-opt=)?apparmor[=:](?!unconfined$).+" = { setup = [ "--machine-profiles" ]; facts.apparmor = "(?!unconfined$).+"; };
      };
    };
  };

  # It takes the options that give the engine its default filter, which are usually none.
  seccompWith = options: {
    description = "The engine's default filter of system calls";
    mechanism = mechanisms.seccomp;
    default = "on";
    values = {
      on = { inherit options; facts.seccomp = "filter"; };
      off = { options = [ "--security-opt=seccomp=unconfined" ]; facts.seccomp = "off"; };
    };
  };

  # The commands that ask the engine how it would set the container up. `fields` are facts, as Go templates.
  inspect = { engine, image ? "$tag", options ? [ ], fields }:
    let
      format = builtins.concatStringsSep "" (map (name: "${name}={{${fields.${name}}}}{{println}}") (builtins.attrNames fields));
    in
    [
      (engine ++ [ "create" "--name=$run-inspected" "--pull=never" ] ++ options ++ [ "$options" image ])
      (engine ++ [ "container" "inspect" "--format=${format}" "$run-inspected" ])
      (engine ++ [ "rm" "--volumes" "$run-inspected" ])
    ];

  dockerFields = { runtime = ".HostConfig.Runtime"; log_driver = ".HostConfig.LogConfig.Type"; storage_driver = ".Driver"; };
  podmanFields = dockerFields // { runtime = ".OCIRuntime"; };

  readBridgeFilter = [
    "${pkgs.shell}/bin/sh"
    "-c"
    "if grep -qsx 1 /proc/sys/net/bridge/bridge-nf-call-iptables; then echo bridge_filtering=on; else echo bridge_filtering=off; fi"
  ];
}
