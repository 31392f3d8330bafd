{
  description = "A host with every field";
  arch = "arm64";
  jobs = 6;
  guest = { cpus = 2; memory = 1024; };
  model = "No Such Board";
  boot = "raspberry-pi";
  kernelArguments = [ "quiet" ];
}
