# Questions about an engine's definition.
{
  isVirtualMachine = engine: engine.kind == "guest" || engine.kind == "managed";

  # Also by the values of its parameters, as its variant sets them.
  needsDownload = engine:
    let
      requiredBy = name: parameter:
        let
          value = engine.settings.${name} or parameter.default or null;
        in
        if value == null then [ ] else (parameter.values.${value} or parameter).requires or [ ];
      bySettings = builtins.concatLists (builtins.attrValues (builtins.mapAttrs requiredBy engine.parameters));
    in
    builtins.any ({ need, ... }: need == "download") (engine.requires ++ bySettings);
}
