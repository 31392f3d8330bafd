{
  description = "Raspberry Pi 4 Model B";
  arch = "arm64";
  # Wen et al. ran one job for each CPU. `jobs` is the count of their machine of this kind.
  jobsFollowCpus = true;
  jobs = 4;
  # For a guest that is started by hand. A run sizes its guests to the machine.
  guest = { cpus = 4; memory = 3072; };
  boot = "raspberry-pi";
  kernelArguments = [ "console=ttyS1,115200" "console=tty0" ];
  model = "Raspberry Pi 4";
}
