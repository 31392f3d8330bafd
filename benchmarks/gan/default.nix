{ pkgs, ... }:
let
  base = pkgs.sets.python-runner;
  python = pkgs.tools "torch" (base // {
    packages = base.packages ++ [ "python3-torch" ];
    without = base.without ++ [ "libtorch-test" "python3-hypothesis" "python3-requests" "python3-future" "python3-psutil" "python3-pkg-resources" "libgl1-mesa-dri" "libglx-mesa0" ];
    drop = base.drop ++ [ ".*/(caffe2|torchgen)/" ".*/torch/(include|share|test|testing/_internal)/" ".*/torch/lib/lib(torch_cpu|torch_python)[.]so" ".*/torch/bin/(?!torch_shm_manager)." ".*/numpy/(.*/)?tests/" ];
  });
in
{
  gan = {
    description = "Training a small generative adversarial network with PyTorch, on 322 generated images";
    tools = pkgs.madeFrom [ python ] (pkgs.program "gan" { } [ "${python}/bin/python3" "-IB" "${./train.py}" ]);
    large = true;
    command = [ "gan" "$epochs" "$width" ];
    memory = [ 700 ];
    metrics.time = { unit = "s"; better = "lower"; };
    scales = {
      smoke = { seconds = 3; epochs = 1; width = 4; };
      quick = { seconds = 6; epochs = 2; width = 16; };
      paper = { seconds = 200; epochs = 25; width = 64; };
    };
  };
}
