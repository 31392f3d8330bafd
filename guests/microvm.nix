{ pkgs, inputs, nixosGuest, ... }: {
  microvm = {
    description = "A NixOS guest under KVM, through microvm.nix. It comes with the NixOS module";
    available = inputs != null;
    tools = { packages = [ ]; versions.nixpkgs = inputs.nixpkgs.rev or "a local tree"; };
    kind = "guest";
    requires =
      if inputs == null then [{ need = "impossible"; cause = "it is built from nixpkgs"; remedy = "Use the NixOS module."; }]
      else [{ need = "device"; name = "/dev/net/tun"; } { need = "device"; name = "/dev/kvm"; } { need = "boot-test"; name = "microvm"; }];
    state = "microvm";
    seconds = 8;
    cgroups = "those of the run";
    enter = [ ];
    staying = [ "--stays=yes" ];
    paths = contents:
      let guest = nixosGuest { inherit contents; }; in
      { microvm = "${guest}/bin/microvm-run"; microvm_cmdline = guest.cmdline; };
    run = (import ./image/launcher.nix { inherit pkgs; }).command {
      options = [ "--accelerator=kvm" "--disk=raw" "--microvm=$microvm" "--cmdline=$microvm_cmdline" ];
    };
    remedy = "It needs /dev/kvm, /dev/net/tun, and virtualization that works: on in the firmware, or nested if this is a VM.";
  };
}
