_: {
  vm = {
    description = "A virtual machine that someone else manages, reached over SSH with --vm";
    tools = { packages = [ ]; versions = { }; };
    kind = "managed";
    requires = [{ need = "setting"; name = "vm"; cause = "no virtual machine was named"; }];
    state = "vm";
    seconds = 2;
    cgroups = "the hypervisor's";
    # The whole sandbox opens in it, so there is nothing to start.
    enter = [ ];
    run = [ ];
    paths = _: { };
    remedy = "Name it with --vm USER@HOST.";
  };
}
