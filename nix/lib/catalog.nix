# Names and declarations, as a JSON file: enough to list, plan and refuse before anything is fetched.
{ hosts, studies, ... }:
let
  inherit (builtins) attrValues concatLists filter head isList mapAttrs split toJSON unsafeDiscardStringContext;
  inherit (import ./prelude.nix) pick;
  architectures = import ../pkgs/architectures.nix;
  eras = import ./eras.nix;

  # The names that its commands use. The commands themselves hold store paths, which only a run needs.
  parameterNames = benchmark:
    concatLists (filter isList (split "[$][{]?([a-z_]+)" (unsafeDiscardStringContext (toJSON [ benchmark.command benchmark.prepare benchmark.scales ]))));

  describeBenchmark = _: benchmark:
    pick [ "description" "subject" "tool" "metrics" "scales" "disk" "outside" "needsRoot" "memory" "large" "standIn" "application" "instances" "port" "gpu" ] benchmark // {
      eras = eras.ofBenchmark benchmark;
      slices = if benchmark.slices == null then null else removeAttrs benchmark.slices [ "command" "prepare" ];
      network = benchmark.peer != null;
      peer = if benchmark.peer == null then null else { };
      published = if benchmark.published == null then null else { };
      imageFiles = if benchmark.imageFiles == null then null else "";
      inherit (benchmark.tools) versions;
      parameters = parameterNames benchmark;
    };

  # Options and commands may hold store paths too.
  withoutOptions = effect: removeAttrs effect [ "options" "beside" ];
  describeParameter = _: parameter: withoutOptions parameter // { values = mapAttrs (_: withoutOptions) parameter.values or { }; };

  describeEngine = name: engine:
    pick [ "description" "kind" "requires" "settings" "remedy" "nests" "emulated" "seconds" "connects" "onMachine" "inGuest" "device" "volume" "readOnlyVolume" "keepsWrites" "publish" "available" "ociOptions" "ownKernel" ] engine
    // { eras = eras.ofEngine name; parameters = mapAttrs describeParameter engine.parameters; };

  # The engines of a host that the builder itself could be, since some are impossible on other architectures.
  isNative = target: target.host.arch == target.pkgs.native.arch;
  inherit (head (filter isNative (attrValues hosts) ++ attrValues hosts)) engines;
in
builtins.toFile "catalog.json" (toJSON {
  inherit studies;
  eras = eras.names;
  hosts = mapAttrs (_: { host, ... }: host // { inherit (architectures.${host.arch}) machine; }) hosts;
  benchmarks = mapAttrs (_: target: mapAttrs describeBenchmark target.benchmarks) hosts;
  engines = mapAttrs describeEngine engines;
})
