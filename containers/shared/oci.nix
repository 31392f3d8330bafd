# The requirements and parameters that Podman and Docker share, since they take the same options.
{
  requiresAsRoot = [{ need = "root"; }]
    ++ map (name: { need = "module"; inherit name; remedy = "Install the kernel's full set of modules."; }) [ "overlay" "veth" "bridge" "nf_tables" ];

  storage = {
    description = "Where the working folder is: in the container's own overlay layer, or on a bind mount";
    default = "layer";
    values = {
      layer.facts.scratch_filesystem = "overlay";
      volume = { options = [ "--volume=/scratch:/scratch" ]; facts.scratch_filesystem = "(?!overlay).*"; };
    };
  };

  # It takes the options that give the engine its default filter, which are usually none.
  seccomp = options: {
    description = "The engine's default filter of system calls";
    default = "on";
    values = {
      on = { inherit options; facts.seccomp = "filter"; };
      off = { options = [ "--security-opt=seccomp=unconfined" ]; facts.seccomp = "off"; };
    };
  };
}
