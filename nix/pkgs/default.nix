# Builders over the Debian lock. They run on `system` and make things for `arch`, running none of its code.
{ system
, arch ? (import ./architectures.nix).ofSystem.${system}
, era ? "debian-12"
, roots ? [ ]
  # Whether Nix itself tries public mirrors, for builds that fetch.sh does not precede. No store path depends on it.
, triesMirrors ? false
,
}:
let
  inherit (import ../lib/prelude.nix) commandLine genAttrs lines mapAttrsToList mergeAll;
  architectures = import ./architectures.nix;
  buildArch = architectures.ofSystem.${system};
  lock = import ./lock.nix { inherit era arch roots; fetch = if triesMirrors then import ./from-mirrors.nix { inherit system seed; } else null; };
  native =
    if arch == buildArch && era == "debian-12"
    then self
    else import ./. { inherit system roots triesMirrors; };
  base = if era == "debian-12" then self else import ./. { inherit system arch roots triesMirrors; };
  ownSets = import (if era == "debian-12" then ./sets.nix else ./newer-sets.nix) { inherit arch; };

  seed = import ./seed.nix {
    inherit system;
    arch = buildArch;
  };

  # Packages are unpacked with a merged /usr.
  merged = path: if builtins.match "(s?bin|lib)/.*" path == null then path else "usr/${path}";

  debsOf = spec: spec.debs or (map lock.pin (lock.closure spec.packages (spec.without or [ ])));

  bootstrap = derivation {
    inherit system;
    inherit (architectures.${arch}) triplet loader;
    name = "bootstrap";
    builder = "${seed}/bin/busybox";
    args = [ "sh" ./build/bootstrap.sh ];
    debs = debsOf self.sets.bootstrap;
  };

  # Runs the first of `modules` with `spec` as JSON. Only those modules are inputs, so editing another rebuilds nothing.
  python = name: modules: spec:
    derivation {
      inherit name system;
      builder = "${native.bootstrap}/bin/python3";
      args =
        let
          folder = builtins.path {
            name = "builder";
            path = ./build;
            filter = path: _: builtins.elem (baseNameOf path) modules;
          };
        in
        [ "-B" "${folder}/${builtins.head modules}" ];
      PATH = "${native.bootstrap}/bin";
      PYTHONHASHSEED = "0";
      spec = builtins.toJSON spec;
      passAsFile = [ "spec" ];
    };

  # What a derivation holds of the lock. Reading this builds and fetches nothing.
  described = spec: drv:
    drv
    // {
      inherit (spec) packages;
      versions = genAttrs spec.packages lock.version;
    };

  # A set's `arguments` are, by program, a function from the set's path to the first arguments that the program needs.
  withArguments = name: spec:
    let
      tools = self.tools name spec;
      wrappers = mapAttrsToList (program: first: self.program program { } ([ "${tools}/bin/${program}" ] ++ first tools)) spec.arguments;
    in
    if spec ? arguments then described spec (self.join name (wrappers ++ [ tools ])) else tools;

  self = {
    inherit arch era system lock native seed bootstrap python ownSets;
    # The default era's builders, which make the lab itself.
    inherit base;
    # This era's programs for the machine that builds.
    builder = if arch == buildArch then self else import ./. { inherit system era roots triesMirrors; };
    inherit ((import ./eras.nix).${era}) gcc;
    inherit (architectures.${arch}) triplet board;
    sets = base.ownSets // ownSets;

    inEra = era: import ./. { inherit system arch era roots triesMirrors; };

    # Of values by era, this era's.
    byEra = values: values.${era};

    # Programs that run from the store on any Linux. See docs/reference/definitions.md for the fields.
    tools = name: spec:
      described spec (python "${name}-${arch}" [ "relocate.py" "debs.py" "bytecode.py" ] {
        inherit (architectures.${arch}) triplet loader;
        debs = debsOf (spec // { packages = spec.packages ++ [ "libc6" ]; });
        programs = builtins.mapAttrs (_: merged) (spec.programs or { });
        keep = map merged (spec.keep or [ ]);
        drop = spec.drop or [ ];
        libraries = spec.libraries or [ ];
        rehome = spec.rehome or { };
        bytecode = spec.bytecode or false;
      });

    # Packages left as Debian laid them out, for use as a root of their own.
    root = name: spec:
      described spec (python "${name}-root-${arch}" [ "root.py" "debs.py" ] {
        debs = debsOf spec;
        drop = spec.drop or [ ];
        files = spec.files or { };
        links = spec.links or { };
      });

    inherit (import ./compile.nix self) compile sysroot flagsFor loadingFrom;

    # The upstream archive of a Debian source package. Every era compiles the same one.
    source = name:
      if era == "debian-12" then described { packages = [ "src:${name}" ]; } (lock.pin "src:${name}")
      else base.source name // { packages = [ ]; };

    # A derivation that says what `parts` hold of the lock, as a benchmark's `tools` must.
    madeFrom = parts: drv: drv // {
      packages = builtins.concatMap (part: part.packages) parts;
      versions = mergeAll (map (part: part.versions) parts);
    };

    # One of sets.nix, relocated.
    set = name: if ownSets ? ${name} then withArguments name ownSets.${name} else base.set name // { packages = [ ]; };

    # The GCONV_PATH that mtools needs.
    charsets = "${self.set "disks"}/usr/lib/${self.triplet}/gconv";

    # dash and busybox's programs. busybox's own sh and env would run its ping, say, whatever is on PATH.
    shell =
      derivation {
        inherit system;
        name = "shell-${arch}";
        builder = "${seed}/bin/busybox";
        args = [ "sh" "-ec" "mkdir -p $out/bin; for name in $(busybox --list); do ln -s $tools/bin/busybox $out/bin/$name; done; ln -sf $tools/bin/* $out/bin" ];
        tools = self.set "shell";
      };

    # Builds by a script: a file, or a line or two. `tools` come before busybox's on PATH.
    run = name: attributes: script:
      derivation ({
        inherit name system;
        builder = "${native.shell}/bin/sh";
        args =
          if builtins.isPath script
          then [ "-eu" script ]
          else [ "-euc" script ];
        PATH = self.path ((attributes.tools or [ ]) ++ [ native.shell ]);
        SOURCE_DATE_EPOCH = "1";
        LC_ALL = "C";
      }
      // removeAttrs attributes [ "tools" ]);

    path = tools: builtins.concatStringsSep ":" (map (tool: "${tool}/bin") tools);

    file = name: text:
      self.run name
        {
          inherit text;
          passAsFile = [ "text" ];
        } "cp $textPath $out";

    # bin/NAME, which sets `env` and then runs a script file or an argument list.
    program = name: env: body:
      self.run name
        {
          text =
            lines ([ "#!${self.shell}/bin/sh" ] ++ mapAttrsToList (key: value: "export ${key}=${commandLine [value]}") env)
            + (
              if builtins.isPath body
              then builtins.readFile body
              else ''exec ${commandLine body} "$@"''
            );
          passAsFile = [ "text" ];
        } "mkdir -p $out/bin; cp $textPath $out/bin/$name; chmod +x $out/bin/$name";

    # One bin/ for several. The first to have a name wins.
    join = name: parts: self.run name { inherit parts; } ./build/join.sh;

    # A file that lists a store path and all that it refers to.
    closure = path: self.run "closure" { exportReferencesGraph = [ "graph" path ]; } "grep ^/ graph | sort -u >$out";

    # A tree as a root filesystem in a tar, with its closure and that of `programs`.
    rootfs = name: tree: programs:
      python "${name}.tar" [ "image.py" ] {
        inherit tree;
        closure = self.run "closure" { exportReferencesGraph = [ "tree" tree "programs" programs ]; } "cat tree programs | grep ^/ | sort -u >$out";
      };

    oci = name: spec: python "${name}.tar" [ "image.py" ] (spec // { inherit arch; });
  };
in
self
