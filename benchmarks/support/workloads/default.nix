# The user's own command or application, as a benchmark in a root of its own. `given` is a PinnedWorkload of tare_model.
{ pkgs, isolation }:
given:
let
  inherit (builtins) attrValues storePath toFile;
  inherit (import ../../../nix/lib/prelude.nix) commandLine lines mapAttrsToList;
  applications = import ../applications { inherit pkgs; };

  debian = pkgs.root "workload" ({ packages = import ./packages.nix; links."usr/bin/awk" = "usr/bin/mawk"; }
    // (if given.pins == { } then { } else { debs = map (pkgs.lock.pinned given.snapshot) (attrValues given.pins); }));

  root = pkgs.run "workload-root"
    {
      base = if given.image == null then debian else storePath given.image.tree;
      mounts = if given.mounts == null then "" else storePath given.mounts;
      inherit (pkgs) shell;
    } ./root.sh;

  # No maintainer script has chosen a BLAS.
  defaults = { PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"; } // (if given.image != null then { } else {
    LD_LIBRARY_PATH = "/usr/lib/${pkgs.triplet}/blas:/usr/lib/${pkgs.triplet}/lapack";
  });

  # The user's words travel in a file, where nothing takes them for parameters.
  script = command: pkgs.file "start" (lines (mapAttrsToList (key: value: "export ${key}=${commandLine [ value ]}") (defaults // given.environment)
    ++ (if given.folder == "" then [ ] else [ "${pkgs.shell}/bin/mkdir -p ${commandLine [ given.folder ]} && cd ${commandLine [ given.folder ]} || exit" ])
    ++ [ ''exec "$@" ${commandLine command}'' ]));
  # Without pipefail, `missing | wc` would be timed as a success.
  words = command: if builtins.isString command then [ "${pkgs.set "bash"}/bin/bash" "-o" "pipefail" "-c" command ] else command;
  starting = command: [ "${pkgs.shell}/bin/sh" (script (words command)) ];

  stopwatch = pkgs.compile "stopwatch" { sources = [ ../../command/stopwatch.c ]; };
  names = map (part: part.name) given.parts;
  apart = map (name: [ name ]) names;

  kinds = {
    command = {
      tools = stopwatch;
      command = starting given.command ++ [ "${stopwatch}/bin/stopwatch" (toFile "pattern" (builtins.toJSON given.pattern)) ];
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
rec {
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
    run = [ (isolation.script "chroot" ./chroot.sh) "$state/root" "$devices" ];
    device = "--device=$path";
    remedy = "It needs a mount namespace.";
  };
}
