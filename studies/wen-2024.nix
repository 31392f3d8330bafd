let
  earlier = import ./wen-2023.nix;
in
earlier // {
  description = "Wen et al. 2024: the same, with containers inside KVM and the stack in up to 26 containers";
  paper = import ./published/wen-2024.nix;
  # The paper's sweep has the other splits. A published figure stands beside this one.
  platforms = builtins.filter (name: name != "docker@10") earlier.platforms ++ [ "kvm+podman" "kvm+nspawn" "kubernetes@17" ];
  atPaperScale.rounds = 10;
}
