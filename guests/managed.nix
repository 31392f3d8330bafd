_: {
  vm = {
    description = "A virtual machine that someone else manages, reached over SSH with --vm";
    tools = { packages = [ ]; versions = { }; };
    guest = true;
    managed = true;
    needsRoot = false;
    state = "vm";
    seconds = 2;
    cgroups = "the hypervisor's";
    # The whole lab opens in it, so there is nothing to start.
    enter = [ ];
    run = [ ];
    paths = _: { };
    remedy = "Name it with --vm USER@HOST.";
  };
}
