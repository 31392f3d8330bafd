# The user's own command or application, as a benchmark in a root of its own. `given` is a PinnedWorkload of tare_model.
{ pkgs, isolation }:
given:
let
  inherit (builtins) attrValues storePath toFile;
  inherit (import ../../../nix/lib/prelude.nix) commandLine lines mapAttrsToList;
  applications = import ../applications { inherit pkgs; };

  services = import ../services { inherit pkgs; };

  debianWith = pins: pkgs.root "workload" ({ packages = import ./packages.nix; links."usr/bin/awk" = "usr/bin/mawk"; }
    // (if pins == { } then { } else { debs = map (pkgs.lock.pinned given.snapshot) (attrValues pins); }));
  debian = debianWith given.pins;

  rootFrom = name: base: pkgs.run name
    {
      inherit base;
      mounts = if given.mounts == null then "" else storePath given.mounts;
      inherit (pkgs) shell;
    } ./root.sh;
  root = rootFrom "workload-root" (if given.image == null then debian else storePath given.image.tree);
  loadRoot = rootFrom "load-root" (debianWith given.service.pins);

  # No maintainer script has chosen a BLAS.
  inDebian = {
    PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    LD_LIBRARY_PATH = "/usr/lib/${pkgs.triplet}/blas:/usr/lib/${pkgs.triplet}/lapack";
  };
  defaults = if given.image == null then inDebian else { inherit (inDebian) PATH; };

  # The user's words travel in a file, where nothing takes them for parameters.
  script = environment: folder: command: pkgs.file "start" (lines (mapAttrsToList (key: value: "export ${key}=${commandLine [ value ]}") environment
    ++ (if folder == "" then [ ] else [ "${pkgs.shell}/bin/mkdir -p ${commandLine [ folder ]} && cd ${commandLine [ folder ]} || exit" ])
    ++ [ ''exec "$@" ${commandLine command}'' ]));
  # Without pipefail, `missing | wc` would be timed as a success.
  words = command: if builtins.isString command then [ "${pkgs.set "bash"}/bin/bash" "-o" "pipefail" "-c" command ] else command;
  startingIn = environment: folder: command: [ "${pkgs.shell}/bin/sh" (script environment folder (words command)) ];
  # The script names these paths, which is what brings their closures into each platform.
  withNix = environment: environment // {
    PATH = builtins.concatStringsSep ":" (map (path: "${storePath path}/bin") given.nix_paths or [ ] ++ [ environment.PATH ]);
  };
  starting = startingIn (withNix (defaults // given.environment)) given.folder;
  chroot = isolation.script "chroot" ./chroot.sh;

  stopwatch = pkgs.compile "stopwatch" { sources = [ ../../command/stopwatch.c ]; };
  names = map (part: part.name) given.parts;
  apart = map (name: [ name ]) names;

  kinds = {
    command = {
      tools = stopwatch;
      command = starting given.command ++ [ "${stopwatch}/bin/stopwatch" (toFile "pattern" (builtins.toJSON given.pattern)) ];
    };
    service = { tools = stopwatch; } // services.make {
      inherit (given) readyWithin;
      inherit (given.definition) port;
      server = starting given.command;
      requestPort = 5310;
      load = startingIn (withNix inDebian // { HOME = "/tmp"; }) "/tmp" given.service.load;
      warmUp = if given.service.warmUp then [ ] else null;
      patterns = toFile "patterns" (builtins.toJSON { metrics = given.pattern; inherit (given.service) latencies failures; });
      enterPeer = [ (isolation.script "enter-load-root" ./load-root.sh) chroot "${loadRoot}" ];
    };
    application = applications.make {
      name = "application";
      programs = [ ];
      inherit (given) devices readyWithin;
      parts = map (part: part // { command = starting part.command; ready = builtins.replaceStrings [ "$" ] [ "$$" ] part.ready; }) given.parts;
      splits = { "1" = [ names ]; many = apart; } // { ${toString (builtins.length names)} = apart; };
      steps = [ [ "evict" ] [ "start" "first" ] [ "stop" ] [ "start" "rerun" ] [ "watch" "2" ] ];
    };
  };
  own = kinds.${given.name};
in
(if given.service or null == null then { } else { inherit loadRoot; }) // rec {
  inherit root;

  benchmarks.${given.name} = (import ../../../nix/lib/validate.nix).benchmark given.name (own // {
    inherit (given.definition) description metrics scales;
    slices = given.definition.slices or null;
    folder = ../.. + "/${given.name}";
    tool = given.name;
    tools = own.tools // { versions = given.versions // (if given.image == null && given.pins == { } then debian.versions else { }); };
  });

  # Native, and a guest with no container: the same files, with no namespace but the mounts' own.
  engineName = "chroot";
  engine = (import ../../../nix/lib/validate.nix).engine engineName {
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
    remedy = "It needs a mount namespace.";
  };
}
