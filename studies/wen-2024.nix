let
  earlier = import ./wen-2023.nix;
in
earlier // {
  description = "Wen et al. 2024: the same, with containers inside KVM and the stack in up to 26 containers";
  paper = import ./published/wen-2024.nix;
  platforms = earlier.platforms ++ [ "kvm+podman" "kvm+nspawn" ]
  ++ builtins.concatMap (split: [ "docker@${split}" "kubernetes@${split}" ]) [ "5" "17" "26" ];
  atPaperScale.rounds = 10;
}
