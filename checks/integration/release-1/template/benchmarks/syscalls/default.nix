{ pkgs, ... }: {
  syscalls = {
    description = "The cheapest system call, many times over";
    tools = pkgs.compile "syscalls" { sources = [ ./syscalls.c ]; };
    command = [ "syscalls" "$calls" ];
    metrics.calls = { unit = "1/s"; better = "higher"; };
    scales = {
      smoke = { seconds = 0.1; calls = 1000; };
      quick = { seconds = 1; calls = 5000000; };
      paper = { seconds = 20; calls = 100000000; };
    };
  };
}
