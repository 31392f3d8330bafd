# The user's own Docker and Podman, as they are configured. They run outside the sandbox, and only when they are named.
{ pkgs, ... }:
let
  inherit (builtins) mapAttrs;
  shared = import ./shared/oci.nix { inherit pkgs; };
  script = "${pkgs.program "installed" { BUSYBOX = "${pkgs.shell}/bin/busybox"; } ./scripts/installed.sh}/bin/installed";

  # Under SELinux a container may write only to files that are labelled for it. `z` relabels the folder, which is
  # always one of the run's own, for all containers to share. Without SELinux it does nothing.
  volume = source: target: "--volume=${source}:${target}:z";

  # The engine makes its own cgroups, so the run needs none. Its storage and routes may be of any kind.
  withoutCgroups = effect: effect // { requires = [ ]; };
  given = shared.parameters;
  parameters = mapAttrs (_: withoutCgroups) (removeAttrs given [ "cgroups" ]) // {
    storage = given.storage // {
      values = given.storage.values // { volume = given.storage.values.volume // { options = [ (volume "$scratch" "/scratch") ]; }; };
    };
    # It needs the description that `nvidia-ctk cdi generate` writes, and Podman 4.1 or Docker 25.
    gpus = given.gpus // { values = given.gpus.values // { all = given.gpus.values.all // { options = [ "--device=nvidia.com/gpu=all" ]; }; }; };
    runtime = given.runtime // { values = mapAttrs (_: withoutCgroups) given.runtime.values; };
    options = given.options // { matching = mapAttrs (_: effect: withoutCgroups effect // { facts = removeAttrs effect.facts [ "own_cgroup" ]; }) given.options.matching; };
    network = given.network // {
      values = {
        bridge = { publish = shared.publish "$address:"; facts.network_mode = "(?!host$).*"; };
        host = { options = [ "--network=host" ]; facts.network_mode = "host"; };
        # Only the peer's link reaches the port.
        published = shared.published "$address:" ".*";
      };
    };
  };

  # Each container has an SELinux label of its own, so only whether it has one is recorded.
  ownFields = { network_mode = ".HostConfig.NetworkMode"; selinux = ''or (and .ProcessLabel "confined") "off"''; };

  engine = program: { title, fields, options }:
    let
      label = [ "--label=tare.run=$run" ];
      image = "localhost/$run:$image";
    in
    {
      description = "This machine's own ${title}, as it is configured";
      kind = "container";
      requires = [{ need = "program"; name = program; }];
      onMachine = true;
      inherit parameters;
      tools = { packages = [ ]; versions = { }; };
      state = "${program}-installed";
      seconds = 1;
      cgroups = "the engine's own";
      enter = [ ];
      load = [ [ script "load" program image "$oci" "$tag" ] ];
      inspect = shared.inspect { engine = [ script "call" program ]; inherit image; options = label; fields = fields // ownFields; }
        ++ [ [ script "describe" program "$scratch" ] shared.readBridgeFilter ];
      run = [ script "call" program "run" "--interactive" "--pull=never" ] ++ label ++ options ++ [ "$options" "$devices" image ];
      undo = [ script "undo" program "$run" ];
      client = program;
      ociOptions = true;
      realtime = [ "--cap-add=SYS_NICE" ];
      device = "--device=$path";
      volume = volume "$source" "$target";
      remedy = "Make sure that `${program} run` works for this user, on this machine.";
    };
in
{
  "docker:installed" = engine "docker" { title = "Docker"; fields = shared.dockerFields; options = [ "--rm" ]; };
  # With --rm, Podman mounts the layer as volatile, and fsync does nothing.
  "podman:installed" = engine "podman" { title = "Podman"; fields = shared.podmanFields; options = [ "--name=$run-$instance" "--replace" ]; };
}
