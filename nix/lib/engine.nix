# Completes an engine's definition: its kind and requirements, and the flags that `list --json` gives for them.
let
  inherit (builtins) any attrNames concatMap filter;
  inherit (import ./prelude.nix) optionals;

  # A definition may give the flags in place of `kind` and `requires`, as those for the first release do.
  kindFromFlags = engine:
    if engine.managed then "managed"
    else if engine.guest then "guest"
    else if engine.cluster != null then "cluster"
    else "container";

  requiresFromFlags = engine:
    optionals engine.needsRoot [{ need = "root"; }]
    ++ optionals (engine.unsupported != "") [{ need = "impossible"; cause = engine.unsupported; }]
    ++ optionals engine.apart [{ need = "hypervisor"; name = "xen"; }]
    ++ optionals engine.managed [{ need = "setting"; name = "vm"; }]
    ++ optionals (engine.cluster != null) [{ need = "setting"; name = "kubeconfig"; }]
    ++ optionals engine.needsPartition [{ need = "setting"; name = "partition"; }]
    ++ optionals (engine.probe != null) [{ need = "boot-test"; name = engine.probe; }];

  # What the values of its parameters require, as its variant sets them.
  requiredBySettings = engine:
    let
      valueOf = name: engine.settings.${name} or engine.parameters.${name}.default or null;
      effectOf = name: engine.parameters.${name}.values.${valueOf name} or engine.parameters.${name};
    in
    concatMap (name: (effectOf name).requires or [ ]) (filter (name: valueOf name != null) (attrNames engine.parameters));
in
name: engine:
let
  kind = if engine.kind == null then kindFromFlags engine else engine.kind;
  declared = if engine.requires == null then requiresFromFlags engine else engine.requires;
  isImpossible = any (requirement: requirement.need == "impossible") declared;
  requires = optionals (!engine.available && !isImpossible) [{ need = "impossible"; cause = "this installation has no ${name}"; }] ++ declared;
  needs = test: any test (requires ++ requiredBySettings engine);
in
engine // {
  inherit kind requires;
  guest = kind == "guest" || kind == "managed";
  managed = kind == "managed";
  needsRoot = needs ({ need, ... }: need == "root");
  needsPartition = needs ({ need, name ? "", ... }: need == "setting" && name == "partition");
  needsDownload = needs ({ need, ... }: need == "download");
  apart = needs ({ need, ... }: need == "hypervisor");
}
