# What Debian lacks, by architecture: conda-forge's packages, and the SHA-256 of each program that is kept from them.
{
  amd64 = {
    packages = [ "kubernetes-server=1.34.3=h6950dcc_0" "kubernetes-node=1.34.3=h6950dcc_0" "etcd=3.4.16=ha8f183a_0" ];
    sha256 = {
      etcd = "2f41d4e180d766213eba231a2e86e3d9f6c04a37df7af0a3da6941fec8d09677";
      kube-apiserver = "05062aeefc3ba1cd7cf8cbd5c8a69f03655f3b034c35a61f3e2fddc20993e5bb";
      kube-controller-manager = "ad5d27036dbfc02ba7b512ff7e3b924e38702a2366ca0dc2628de195ef8d77d9";
      kube-scheduler = "2a1ceda5d5bb23ff2c63c7a0fbd955bb5d4efa7446a0bf7170fbd07db63d86fa";
      kubelet = "2ad870ad8534b0060053fae12b24bd7983ca093ab445e1f8effb52b5cf0690d7";
    };
  };
}
