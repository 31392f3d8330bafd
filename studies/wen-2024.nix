let
  earlier = import ./wen-2023.nix;
in
earlier // {
  description = "Wen et al. 2024: the same, and with each container engine inside KVM";
  paper = import ./published/wen-2024.nix;
  platforms = earlier.platforms ++ [ "kvm+podman" "kvm+docker" "kvm+nspawn" ];
  atPaperScale.rounds = 10;
}
