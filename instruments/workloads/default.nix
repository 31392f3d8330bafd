# The user's own command, service or application, as a benchmark in images of its own.
# `given` comes from describe_for_nix in src/tare_cli/backend/manifests.py. The user's commands are not in it: they are
# in a private layer, as files of /.tare that start.c reads.
{ pkgs, isolation }:
given:
let
  inherit (import ../../nix/lib/prelude.nix) commandLine genAttrs lines mapAttrsToList optionals;
  applications = import ../applications { inherit pkgs; };
  services = import ../services { inherit pkgs; };

  chroot = isolation.script "chroot" ./chroot.sh;
  unpacking = pkgs.set "unpacking";
  images = import ./images.nix { inherit pkgs isolation unpacking; };
  debianWith = import ./debian.nix { inherit pkgs chroot unpacking; } given.snapshot;

  hasLoad = given.service != null;
  isHttp = hasLoad && given.service.isHttp;
  composed = given.compose;
  ownImage = { layers = [ ]; installer = null; versions = { }; environment = { }; };
  # By the name of each image, what lies below the user's layers.
  bases = (if composed == [ ] then { main = if given.hasImage then ownImage else debianWith given.pins; } else genAttrs composed (_: ownImage))
    // (if hasLoad then { load = if isHttp then ownImage else debianWith given.service.pins; } else { });

  script = text: [
    "${pkgs.shell}/bin/sh"
    (pkgs.file "start" (lines ([ "[ ! -d /.tare/run ] || [ -e /run/.tare ] || ${pkgs.shell}/bin/busybox cp -a /.tare/run/. /run" ] ++ text)))
  ];
  # Without pipefail, `missing | wc` would be timed as a success.
  shell = [ "${pkgs.set "bash"}/bin/bash" "-o" "pipefail" "-c" ];
  start = "${pkgs.compile "start" { sources = [ ./start.c ]; }}/bin/start";
  # Naming the Nix packages brings their closures in.
  startIn = base: settings: words: script ([ "# ${toString (map builtins.storePath given.nixPaths)}" ]
    ++ mapAttrsToList (key: value: "export ${key}=${commandLine [ value ]}") base.environment
    ++ [ ''exec ${start} /.tare/${settings} "$@" ${commandLine words}'' ]);
  starting = settings: startIn bases.main settings (optionals given.hasShell shell);

  stopwatch = pkgs.compile "stopwatch" { sources = [ ../stopwatch/stopwatch.c ]; };
  repeat = import ../neighbour { inherit pkgs; };
  # It starts as a command does, so that what the start itself copies is not taken for the command's change.
  changes = pkgs.program "tare-changes" { } (script [ ''exec ${pkgs.compile "changes" { sources = [ ../stopwatch/changes.c ]; }}/bin/changes "$@"'' ]);
  # The stopwatch tells whether it has left a process running.
  prepare = pkgs.program "tare-prepare" { } (startIn bases.main "prepare" shell ++ [ "${stopwatch}/bin/stopwatch" ]);
  setup = pkgs.program "tare-setup" { } (startIn bases.main "setup" shell);
  names = map (part: part.name) given.parts;
  apart = map (name: [ name ]) names;

  generator = {
    inherit (given) port;
    requestPort = 5310;
    load = if isHttp then [ "${import ../http { inherit pkgs; }}/bin/http-load" "/.tare/http" ] else startIn bases.load "command" shell;
    arguments = optionals given.service.takesRate [ "rate=$rate" ];
    warmUp = if given.service.warmUp then generator.arguments ++ optionals isHttp [ "seconds=1" ] else null;
    enterPeer = [ (isolation.script "enter-load-root" ./load-root.sh) chroot images.program ];
  };

  kinds = {
    command = {
      tools = pkgs.madeFrom [ stopwatch ] (pkgs.join "command" [ stopwatch changes prepare setup ]);
      command = starting "command" ++ [ "${stopwatch}/bin/stopwatch" ];
    };
    service = { tools = pkgs.madeFrom [ stopwatch ] (pkgs.join "service" [ stopwatch setup ]); } // services.make (generator // { inherit (given) readyWithin; server = starting "command"; });
    neighbour = {
      tools = pkgs.madeFrom [ repeat ] (pkgs.join "neighbour" [ repeat setup ]);
      command = [ "tare-repeat" "start" ] ++ starting "command";
    };
    application = applications.make {
      name = "application";
      programs = [ ];
      inherit (given) devices readyWithin;
      parts = map (part: part // { command = starting "part-${part.name}"; ready = builtins.replaceStrings [ "$" ] [ "$$" ] part.ready; }) given.parts;
      splits = { "1" = [ names ]; many = apart; } // { ${toString (builtins.length names)} = apart; };
      steps = [ [ "evict" ] [ "start" "first" ] [ "stop" ] [ "start" "rerun" ] [ "watch" "2" ] ];
    };
  };
  own =
    if composed == [ ] then kinds.${given.name}
    else import ../compose { inherit pkgs start; restoreRun = script [ ]; } { generator = if hasLoad then generator else null; };
  peerImage = if hasLoad then "load" else "main";
in
rec {
  benchmarks.${given.name} = (import ../../nix/lib/validate.nix).benchmark given.name (own // {
    # The runner takes the true ones from the request.
    description = given.name;
    metrics.time = { unit = "s"; better = "lower"; };
    scales = genAttrs [ "smoke" "quick" "paper" ] (_: { seconds = 1; });
    folder = ./.;
    tool = given.name;
    tools = own.tools // { inherit (bases.main) versions; };
  });

  adapt = engine: images.adapt peerImage (if composed == [ ] then engine else import ../compose/engine.nix { inherit pkgs; } engine);
  paths = images.paths // { peer_tree = "$state/${peerImage}.tar"; };

  # What the runner needs to make the images: a WorkloadImages of tare_model.
  imagesWith = payload: {
    inherit (images) program;
    setup = optionals (composed == [ ] && given.parts == [ ]) [ images.program "setup" chroot "$devices" "${setup}/bin/tare-setup" ];
    mountMachine = isolation.script "machine-folders" ./machine-folders.sh;
    machinePlace = pkgs.run "machine" { } "mkdir $out";
    images = builtins.mapAttrs
      (name: base: {
        inherit (base) installer;
        below = [ images.bottomLayer ] ++ base.layers;
        above = [ (images.topLayer (if name == "load" then pkgs.file "peer" (builtins.toJSON own.peer.command) else payload)) ];
      })
      bases;
  };

  # Native, and a guest with no container: the same files, with no namespace but the mounts' own.
  engineName = "chroot";
  engine = (import ../../nix/lib/validate.nix).engine engineName {
    description = "The workload's own files as the root, with no isolation";
    tools = pkgs.set "namespaces";
    kind = "container";
    requires = [ ];
    state = "chroot";
    seconds = 0.1;
    enter = [ ];
    inherit (isolation.unpacked) load keepsWrites;
    run = [ chroot "$state/root" "$devices" ];
    device = "--device=$path";
    volume = "--volume=$source:$target";
    readOnlyVolume = "--volume=$source:$target";
    remedy = "It needs a mount namespace.";
  };
}
