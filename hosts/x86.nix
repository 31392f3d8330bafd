{
  description = "An x86-64 machine with EFI";
  arch = "amd64";
  # Wen et al. ran one job for each CPU. `jobs` is the count of their machine of this kind.
  jobsFollowCpus = true;
  jobs = 24;
  # For a guest that is started by hand. A run sizes its guests to the machine.
  guest = { cpus = 24; memory = 28000; };
  boot = "efi";
  kernelArguments = [ "console=ttyS0,115200" "console=tty0" ];
}
