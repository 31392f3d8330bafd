{ pkgs, ... }:
let
  components = "usr/lib/${pkgs.triplet}/openmpi/lib/openmpi3";
  tools = pkgs.tools "hpcc" {
    packages = [ "hpcc" "openmpi-bin" ];
    without = [ "openssh-client" "libfabric1" "libucx0" "libpsm2-2" "libpsm-infinipath1" "libibverbs1" "ibverbs-providers" "libhwloc-plugins" ];
    programs = { hpcc = "usr/bin/hpcc"; mpirun = "usr/bin/orterun"; };
    # Open MPI's modules, but for those of networks and schedulers that one machine does not use.
    keep = [ "${components}/*.so" "usr/lib/*/pmix2/lib/pmix/*.so" "usr/share/openmpi/*.txt" ];
    drop = [ ".*/mca_.*(ofi|ucx|uct|psm|openib|usnic|verbs|slurm|_rsh|pvfs|romio).*" ];
  };
  command = [ "hpcc" "$n" "$block" "$rows" "$columns" ];
  rate = unit: { inherit unit; better = "higher"; };
in
{
  hpcc = {
    description = "HPC Challenge: HPL, DGEMM, RandomAccess and STREAM, with Debian's reference BLAS";
    tools = pkgs.madeFrom [ tools ] (pkgs.program "hpcc"
      {
        PATH = pkgs.path [ tools pkgs.shell ];
        OPAL_PREFIX = "${tools}/usr";
        OPAL_PKGLIBDIR = "${tools}/${components}";
        OPAL_PKGDATADIR = "${tools}/usr/share/openmpi";
        OPAL_SYSCONFDIR = "${tools}/etc";
        PMIX_MCA_mca_base_component_path = "${tools}/usr/lib/${pkgs.triplet}/pmix2/lib/pmix";
      } ./hpcc.sh);
    large = true;
    inherit command;
    # The matrix has n * n doubles, and the other tests take about as much again.
    memory = [ "$n" "$n" 0.000016 ];
    # A slice is a whole run, since `n` also sizes the tables of RandomAccess and STREAM. The platforms take turns
    # within HPL and DGEMM, and a turn is long enough for filling the caches again not to count.
    slices = {
      seconds = 8;
      turns = 1;
      pause = 0.016;
      oneCpu = true;
      command = command ++ import ../../instruments/fast-clock { inherit pkgs; kind = "long-work"; } tools;
      parameters.clock = 1;
    };
    metrics = {
      HPL_Tflops = rate "Tflop/s";
      SingleDGEMM_Gflops = rate "Gflop/s";
      SingleRandomAccess_GUPs = rate "GUP/s";
      SingleSTREAM_Copy = rate "GB/s";
    };
    scales = {
      smoke = { seconds = 2; n = 256; block = 32; rows = 1; columns = 2; };
      quick = { seconds = 10; n = 2000; block = 128; rows = 1; columns = 1; };
      paper = { seconds = 600; n = 10000; block = 128; rows = "$machine_rows"; columns = "$machine_columns"; };
    };
  };
}
