{ pkgs, ... }:
let
  iops = {
    unit = "IO/s";
    better = "higher";
  };
in
{
  fio = {
    description = "Random 4 KiB reads and writes with direct I/O, as in LSBS";
    tools = pkgs.tools "fio" {
      packages = [ "fio" ];
      without = [ "python3" ];
      programs.fio = "usr/bin/fio";
    };
    disk = true;
    command = [
      "fio"
      "--output-format=json"
      "--name=tare"
      "--filename=data"
      "--direct=1"
      "--ioengine=libaio"
      "--rw=randrw"
      "--bs=4k"
      "--iodepth=256"
      "--numjobs=2"
      "--group_reporting"
      "--size=\${megabytes}M"
      "--runtime=$time"
      "--time_based=$timed"
    ];
    metrics = {
      read_iops = iops;
      write_iops = iops;
    };
    scales = {
      smoke = {
        seconds = 0.5;
        megabytes = 2;
        time = 0;
        timed = 0;
      };
      quick = {
        seconds = 1.5;
        megabytes = 32;
        time = 1;
        timed = 1;
      };
      paper = {
        seconds = 70;
        megabytes = 2048;
        time = 60;
        timed = 1;
      };
    };
  };
}
