# What Nix, Debian, the kernel and QEMU each call an architecture and its parts.
{
  ofSystem = {
    x86_64-linux = "amd64";
    aarch64-linux = "arm64";
  };
  amd64 = {
    machine = "x86_64";
    triplet = "x86_64-linux-gnu";
    loader = "ld-linux-x86-64.so.2";
    board = {
      efi = "x64";
      console = "ttyS0";
      machine = "q35";
      # x86-64-v2. Emulating AVX is slower than doing without it.
      cpu = "qemu64,+svm,+npt,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand";
      # A machine that can itself run KVM, on a clock that counts instructions.
      emulatedHost = [ "-machine" "q35" "-cpu" "qemu64,+svm,+npt,+rdrand" ];
      # An instruction takes two to this power of nanoseconds.
      instructionShift = 0;
      # After this many emulated seconds with no answer, a step counts as hung.
      emulatedStepLimit = 150;
    };
  };
  arm64 = {
    machine = "aarch64";
    triplet = "aarch64-linux-gnu";
    loader = "ld-linux-aarch64.so.1";
    board = {
      efi = "aa64";
      console = "ttyAMA0";
      # A guest gets the host's own interrupt controller, which on a Pi is version 2.
      machine = "virt,gic-version=max";
      cpu = "cortex-a72";
      emulatedHost = [ "-machine" "virt,virtualization=on,gic-version=3" "-cpu" "cortex-a72" ];
      instructionShift = 2;
      emulatedStepLimit = 600;
    };
  };
}
