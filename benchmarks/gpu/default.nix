{ pkgs, ... }:
let
  gpu = import ../../instruments/gpu { inherit pkgs; };
  runtime = pkgs.tools "gpu-runtime" { packages = [ "libc6" ]; inherit (gpu) libraries; };
  program = pkgs.compile "gpu" { inherit runtime; sources = [ ./gpu.c ]; flags = [ "-DDRIVER=\"${./driver.h}\"" ]; };
  # Without its cache, the driver compiles the kernels alike on every platform, and before anything is timed.
  tools = pkgs.madeFrom [ program ]
    (pkgs.program "gpu" { LD_LIBRARY_PATH = gpu.libraryPath runtime; CUDA_CACHE_DISABLE = "1"; } [ "${program}/bin/gpu" ]);

  # `count` is chosen to take about a second.
  test = name: description: count: metrics: {
    inherit description tools metrics;
    gpu = "cuda";
    # Images have no GPU driver.
    large = true;
    command = [ "gpu" name "$count" "${./kernels.ptx}" ];
    memory = [ 400 ];
    scales = {
      smoke = { seconds = 1; count = count / 50; };
      quick = { seconds = 2; inherit count; };
      paper = { seconds = 25; count = 20 * count; };
    };
  };
  rate = label: unit: { inherit label unit; better = "higher"; };
in
{
  gpu-launch = test "launch" "Starting the smallest kernel on an NVIDIA GPU, and waiting for its end" 100000
    { latency = { label = "Launching a GPU kernel"; unit = "us"; better = "lower"; }; };
  gpu-transfer = test "transfer" "Copying 64 MiB between pinned memory and an NVIDIA GPU" 100
    { to_gpu = rate "Copying to the GPU" "GB/s"; from_gpu = rate "Copying from the GPU" "GB/s"; };
  gpu-compute = test "compute" "Fused multiply-adds in single precision, on all of an NVIDIA GPU" 150
    { rate = rate "Computing on the GPU" "GFLOP/s"; };
}
