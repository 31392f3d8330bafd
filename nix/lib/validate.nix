# Each function takes a name and a definition, and returns the definition with its defaults, or throws.
let
  inherit (builtins) all attrNames attrValues concatMap concatStringsSep elem filter head isString;
  inherit (import ./prelude.nix) optionals;

  scales = [ "smoke" "quick" "paper" ];

  shape = kind: required: defaults: rules: name: given:
    let
      allowed = required ++ attrNames defaults;
      # A plain derivation serves as `tools`. It holds nothing of the lock, and may have a version of its own.
      ownVersion = if given.tools ? version then { ${given.tools.pname or given.tools.name} = given.tools.version; } else { };
      tools = if builtins.isAttrs given.tools or null then { tools = { packages = [ ]; versions = ownVersion; } // given.tools; } else { };
      whole = defaults // given // tools;
      wrongFields =
        map (key: "lacks `${key}`${hints.${key} or ""}") (filter (key: !given ? ${key}) required)
        ++ map (key: "has the unknown field `${key}`; the fields are ${concatStringsSep ", " allowed}") (filter (key: !elem key allowed) (attrNames given));
      # The rules read the required fields.
      problems = if wrongFields != [ ] then wrongFields else filter (rule: !(rules whole).${rule}) (attrNames (rules whole));
    in
    if problems == [ ]
    then whole
    else throw "The ${kind} '${name}' ${head problems}.";

  isPositive = number: (builtins.isInt number || builtins.isFloat number) && number > 0;
  isSliced = slices: isPositive slices.seconds or 0 && builtins.isInt slices.turns or null && slices.turns > 0
    && elem slices.fixed or "work" [ "work" "time" "unknown" ]
    && all (name: isPositive slices.${name} or 1) [ "pause" "directPause" ] && builtins.isBool slices.oneCpu or false
    && builtins.isAttrs slices.least or { } && all isPositive (attrValues slices.least or { })
    && removeAttrs slices [ "seconds" "turns" "fixed" "pause" "directPause" "oneCpu" "least" "parameters" "command" "prepare" ] == { };

  kinds = [ "container" "guest" "managed" "cluster" ];
  needs = [ "root" "device" "module" "setting" "hypervisor" "boot-test" "cgroups" "program" "download" "impossible" ];
  formats = [ "text" "number" "mebibytes" "cpu-list" "words" ];

  hints = {
    kind = ", which is one of ${toString kinds}. Write `kind = \"guest\";` in place of a flag such as `guest = true;`";
    requires = ", which may be empty. Write `requires = [{ need = \"root\"; }];` in place of a flag such as `needsRoot = true;`";
  };

  requireAvailable = name: engine:
    let
      isSilent = !engine.available && all ({ need, ... }: need != "impossible") engine.requires;
    in
    engine // { requires = optionals isSilent [{ need = "impossible"; cause = "this installation has no ${name}"; }] ++ engine.requires; };

  engineRules = engine:
    let
      parameters = attrValues engine.parameters;
      effects = concatMap (parameter: [ parameter ] ++ attrValues parameter.values or { } ++ attrValues parameter.matching or { }) parameters;
      requirements = engine.requires ++ concatMap (effect: effect.requires or [ ]) effects;
      takes = parameter: value: isString value && (parameter ? pattern || parameter.values or { } ? ${value});
      isMechanism = parameter: mechanism:
        all (key: isString mechanism.${key} or null) [ "title" "advice" "how" "givesUp" ]
        && (!mechanism ? off || takes parameter mechanism.off)
        && all (name: engine.parameters ? ${name}) mechanism.carries or [ ];
    in
    {
      "needs each `mechanism` to have `title`, `advice`, `how` and `givesUp`, and to name only values and parameters that exist" =
        all (parameter: parameter.mechanism or null == null || isMechanism parameter parameter.mechanism) parameters;
      "needs `kind` to be one of ${toString kinds}" = elem engine.kind kinds;
      "needs each requirement's `need` to be one of ${toString needs}" = all (requirement: elem (requirement.need or null) needs) requirements;
      "needs each parameter to have a `description`, and either `values` or a `pattern`" =
        all (parameter: parameter ? description && parameter ? values != parameter ? pattern) parameters;
      "needs each parameter's `format` to be one of ${toString formats}" = all (parameter: elem parameter.format or "text" formats) parameters;
      "needs each parameter's `default` to be one of its values" = all (parameter: !parameter ? default || takes parameter parameter.default) parameters;
      "needs `settings` to give its parameters values that they take" =
        all (name: takes engine.parameters.${name} or { } engine.settings.${name}) (attrNames engine.settings);
    };
in
{
  host = shape "host" [ "description" "arch" "jobs" ] { jobsFollowCpus = false; guest = { cpus = 4; memory = 3072; }; model = ""; boot = "efi"; kernelArguments = [ ]; } (host: {
    "needs `arch` to be amd64 or arm64" = elem host.arch [ "amd64" "arm64" ];
    "needs `boot` to be efi or raspberry-pi" = elem host.boot [ "efi" "raspberry-pi" ];
    "needs `jobs` to be a positive integer" = builtins.isInt host.jobs && host.jobs > 0;
  });

  study = shape "study" [ "description" "benchmarks" "platforms" "scale" "rounds" ] { margin = 3; budget = null; paper = null; atPaperScale = { }; parameters = { }; neighbour = [ ]; dom0_cpus = null; guest_cpus = null; max_errors = null; } (study: {
    "needs `scale` to be one of ${toString scales}" = elem study.scale scales;
    "needs `rounds` to be a positive integer" = builtins.isInt study.rounds && study.rounds > 0;
    "needs `budget` to be a positive number of seconds" = study.budget == null || isPositive study.budget;
    "needs `dom0_cpus` and `guest_cpus` to be positive integers" = all (cpus: cpus == null || builtins.isInt cpus && cpus > 0) [ study.dom0_cpus study.guest_cpus ];
    "needs `max_errors` to be a percentage" = elem study.max_errors [ null 0 ] || isPositive study.max_errors && study.max_errors <= 100;
    "needs `neighbour` to list only cpu, memory, disk and network" = all (kind: elem kind [ "cpu" "memory" "disk" "network" ]) study.neighbour;
    "needs the platform `native`, which the others are compared with" = elem "native" study.platforms;
  });

  benchmark =
    shape "benchmark" [ "description" "folder" "tool" "tools" "command" "metrics" "scales" ]
      {
        prepare = [ ];
        peer = null;
        disk = false;
        outside = false;
        needsRoot = false;
        memory = [ ];
        large = false;
        standIn = "";
        application = null;
        subject = "";
        slices = null;
        published = null;
        port = null;
        finish = [ ];
        instances = false;
        imageFiles = null;
        gpu = null;
      }
      (benchmark: {
        "needs the scales ${toString scales}, each with `seconds`" = all (scale: benchmark.scales.${scale} or { } ? seconds) scales;
        "needs `slices` to have positive `seconds` and `turns`, and no other fields than fixed, pause, directPause, oneCpu, least, parameters, command and prepare" =
          benchmark.slices == null || isSliced benchmark.slices;
        "needs `gpu` to be cuda or opengl" = elem benchmark.gpu [ null "cuda" "opengl" ];
        "needs metrics, each with a `unit` and with `better` as higher or lower" =
          benchmark.metrics != { } && all (metric: metric ? unit && elem (metric.better or null) [ "higher" "lower" ]) (attrValues benchmark.metrics);
      });

  engine = name: given: requireAvailable name (shape "engine" [ "description" "kind" "requires" "tools" "enter" "run" "state" "seconds" "remedy" ]
    {
      parameters = { };
      settings = { };
      available = true;
      nests = false;
      ownKernel = false;
      paths = null;
      emulated = false;
      services = [ ];
      load = [ ];
      cgroups = "off";
      cluster = null;
      create = [ ];
      staying = [ ];
      inGuest = "";
      device = null;
      cdi = "";
      volume = null;
      readOnlyVolume = null;
      realtime = [ ];
      connects = true;
      keepsWrites = false;
      keeper = null;
      stock = { };
      inspect = [ ];
      client = "";
      ociOptions = false;
      publish = [ ];
      onMachine = false;
      undo = [ ];
    }
    engineRules
    name
    given);
}
