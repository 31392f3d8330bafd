{
  description = "An ARM server or workstation with EFI";
  arch = "arm64";
  # Wen et al. ran one job for each CPU. `jobs` is the count of their machine of this kind.
  jobsFollowCpus = true;
  jobs = 32;
  # For a guest that is started by hand. A run sizes its guests to the machine.
  guest = { cpus = 32; memory = 28000; };
  boot = "efi";
  kernelArguments = [ "console=tty0" "console=ttyAMA0,115200" ];
}
