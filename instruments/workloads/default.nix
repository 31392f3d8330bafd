# The user's own command, service or application, as a benchmark in images of its own. `given` is a PinnedWorkload of tare_model.
{ pkgs, isolation }:
given:
let
  inherit (builtins) storePath toFile toJSON;
  inherit (import ../../nix/lib/prelude.nix) commandLine genAttrs lines mapAttrsToList;
  applications = import ../applications { inherit pkgs; };
  services = import ../services { inherit pkgs; };

  chroot = isolation.script "chroot" ./chroot.sh;
  unpacking = pkgs.set "unpacking";
  images = import ./images.nix { inherit pkgs isolation unpacking; };
  debianWith = import ./debian.nix { inherit pkgs chroot unpacking; } given.snapshot;

  hasLoad = given.service or null != null;
  composed = given.compose or [ ];
  ownImage = { layers = [ ]; installer = null; versions = { }; };
  # By the name of each image, what lies below the user's layers. Each service of a Compose file has an image.
  bases = (if composed == [ ] then { main = if given.image == null then debianWith given.pins else ownImage; } else genAttrs (map (service: service.image) composed) (_: ownImage))
    // (if hasLoad then { load = debianWith given.service.pins; } else { });

  # The user's words travel in a file, where nothing takes them for parameters.
  script = text: [
    "${pkgs.shell}/bin/sh"
    (pkgs.file "start" (lines ([ "[ ! -d /.tare/run ] || [ -e /run/.tare ] || ${pkgs.shell}/bin/busybox cp -a /.tare/run/. /run" ] ++ text)))
  ];
  # Without pipefail, `missing | wc` would be timed as a success.
  words = command: if builtins.isString command then [ "${pkgs.set "bash"}/bin/bash" "-o" "pipefail" "-c" command ] else command;
  nixFolders = map (path: "${storePath path}/bin") given.nix_paths or [ ];

  inDebian = environment: folder: command: script (
    mapAttrsToList (key: value: "export ${key}=${commandLine [ value ]}") (environment // { PATH = builtins.concatStringsSep ":" (nixFolders ++ [ environment.PATH ]); })
    ++ (if folder == "" then [ ] else [ "${pkgs.shell}/bin/mkdir -p ${commandLine [ folder ]} && cd ${commandLine [ folder ]} || exit" ])
    ++ [ ''exec "$@" ${commandLine (words command)}'' ]
  );
  # An image's user, variables and own command are in a private layer. Naming the Nix packages brings their closures in.
  inImage = settings: command: script [
    "# ${toString nixFolders}"
    ''exec ${pkgs.compile "start" { sources = [ ./start.c ]; }}/bin/start /.tare/${settings} "$@" ${commandLine (words command)}''
  ];
  starting = if given.image == null then inDebian bases.main.environment given.folder else inImage "command";

  stopwatch = pkgs.compile "stopwatch" { sources = [ ../stopwatch/stopwatch.c ]; };
  # It starts as a command does, so that what the start itself copies is not taken for the command's change.
  changes = pkgs.program "tare-changes" { } (script [ ''exec ${pkgs.compile "changes" { sources = [ ../stopwatch/changes.c ]; }}/bin/changes "$@"'' ]);
  names = map (part: part.name) given.parts;
  apart = map (name: [ name ]) names;

  generator = {
    inherit (given.definition) port;
    requestPort = 5310;
    load = inDebian (bases.load.environment // given.environment // { HOME = "/tmp"; }) (if composed == [ ] || given.folder == "" then "/tmp" else given.folder) given.service.load;
    warmUp = if given.service.warmUp then [ ] else null;
    patterns = toFile "patterns" (toJSON { metrics = given.pattern; inherit (given.service) latencies failures; requests = given.service.requests or ""; });
    enterPeer = [ (isolation.script "enter-load-root" ./load-root.sh) chroot images.program ];
  };

  kinds = {
    command = {
      tools = pkgs.madeFrom [ stopwatch ] (pkgs.join "command" [ stopwatch changes ]);
      command = starting given.command ++ [ "${stopwatch}/bin/stopwatch" (toFile "pattern" (toJSON given.pattern)) ];
    };
    service = { tools = stopwatch; } // services.make (generator // { inherit (given) readyWithin; server = starting given.command; });
    application = applications.make {
      name = "application";
      programs = [ ];
      inherit (given) devices readyWithin;
      parts = map (part: part // { command = starting part.command; ready = builtins.replaceStrings [ "$" ] [ "$$" ] part.ready; }) given.parts;
      splits = { "1" = [ names ]; many = apart; } // { ${toString (builtins.length names)} = apart; };
      steps = [ [ "evict" ] [ "start" "first" ] [ "stop" ] [ "start" "rerun" ] [ "watch" "2" ] ];
    };
  };
  own =
    if composed == [ ] then kinds.${given.name}
    else import ../compose { inherit pkgs inImage; } { services = composed; generator = if hasLoad then generator else null; };
  peerImage = if hasLoad then "load" else "main";
in
rec {
  benchmarks.${given.name} = (import ../../nix/lib/validate.nix).benchmark given.name (own // {
    inherit (given.definition) description metrics scales;
    slices = given.definition.slices or null;
    folder = ../../benchmarks + "/${given.name}";
    tool = given.name;
    tools = own.tools // { versions = given.versions // bases.main.versions; };
  });

  adapt = images.adapt peerImage;
  paths = images.paths // { peer_tree = "$state/${peerImage}.tar"; };

  # What the runner needs to make the images: a WorkloadImages of tare_model.
  imagesWith = payload: {
    files = given.files or "";
    inherit (images) program;
    compose = composed;
    images = builtins.mapAttrs
      (name: base: {
        inherit (base) installer;
        below = [ images.bottomLayer ] ++ base.layers;
        above = [ (images.topLayer (if name == "load" then pkgs.file "peer" (toJSON own.peer.command) else payload)) ];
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
    remedy = "It needs a mount namespace.";
  };
}
