# The lab's own programs. Benchmarks, engines and hosts name their packages themselves.
{ arch }:
let
  inherit (import ../lib/prelude.nix) genAttrs;
  inBin = names: genAttrs names (name: "usr/bin/${name}");

  inSbin = names: genAttrs names (name: "usr/sbin/${name}");

  qemu = package: program: firmware: {
    packages = [ package "qemu-utils" ];
    # Only for displays and sound, which are modules that are not kept.
    without = [ "libspice-server1" "libgbm1" "libasound2" "ipxe-qemu" ];
    programs = inBin [ "qemu-img" ] // { qemu = "usr/bin/${program}"; };
    keep = firmware;
  };

  system = more: {
    packages = [ "systemd" "kmod" "dash" ] ++ more;
    drop = [ "usr/lib/[^/]*/gconv/" "usr/lib/firmware/(?!rtl_nic|bnx2)" "var/" ];
  };

  python = libraries: {
    packages = [ "python3.11-minimal" "libpython3.11-stdlib" ] ++ libraries;
    # Wanted only for compiling extensions, for windows, or for editing fonts.
    without = [ "python3" "python3.11" "python3-pythran" "python3-pil.imagetk" "python3-sympy" "python3-ufolib2" "python3-fs" "python3-lxml" "python3-lz4" "python3-all" "unicode-data" "libjs-jquery" "libjs-jquery-ui" ];
    programs.python3 = "usr/bin/python3.11";
    keep = [ "usr/lib/python3*" ];
    drop = [ ".*/(pandas|scipy|numpy|matplotlib|mpl_toolkits)/(.*/)?tests/" ".*/_imagingtk" ".*/python3.11/(test|lib2to3)/" ];
    bytecode = true;
  };

  fullPython = more:
    let
      base = python ([ "python3-rich" "python3-debian" "python3-jinja2" "python3-pandas" "python3-scipy" "python3-matplotlib" "python3-openpyxl" "python3-flask" "python3-waitress" ] ++ more);
    in
    base
    // {
      keep = base.keep ++ [ "etc/matplotlibrc" "usr/share/matplotlib" "usr/share/zoneinfo/*.*" "usr/share/zoneinfo/UTC" ];
      drop = base.drop ++ [ "usr/share/matplotlib/mpl-data/sample_data" ];
      rehome = {
        "usr/lib/python3/dist-packages/matplotlib/__init__.py" = [ "/usr/share/matplotlib" "/etc/matplotlibrc" ];
        "usr/lib/python3/dist-packages/pytz/__init__.py" = [ "/usr/share/zoneinfo" ];
      };
    };
in
{
  bootstrap.packages = [ "python3.11-minimal" "libpython3.11-stdlib" "patchelf" ];

  shell = {
    packages = [ "dash" "busybox-static" "coreutils" ];
    programs = inBin [ "busybox" "env" ] // { sh = "usr/bin/dash"; };
  };

  namespaces = {
    packages = [ "util-linux" "mount" "iproute2" ];
    programs = inBin [ "unshare" "nsenter" "setpriv" "mount" "umount" "ip" ] // inSbin [ "blkid" ];
  };

  python-runner = python [ ];
  python-lock = python [ "python3-debian" ];
  python = fullPython [ ];
  python-dev = fullPython [ "python3-pytest" "python3-pytest-xdist" "python3-hypothesis" "python3-mypy" "python3-selenium" ];

  qemu-amd64 = qemu "qemu-system-x86" "qemu-system-x86_64" [
    "usr/lib/*/qemu/accel-tcg-x86_64.so"
    "usr/share/seabios/bios-256k.bin"
    "usr/share/qemu/*.bin"
  ];
  qemu-arm64 = qemu "qemu-system-arm" "qemu-system-aarch64" [ ];

  mkfs = {
    packages = [ "e2fsprogs" ];
    programs = inSbin [ "mke2fs" ];
  };

  grow = {
    packages = [ "e2fsprogs" "fdisk" "util-linux" ];
    programs = inSbin [ "resize2fs" "sfdisk" ] // inBin [ "partx" ];
  };

  # For making and reading images.
  disks = {
    packages = [ "e2fsprogs" "fdisk" "dosfstools" "mtools" "squashfs-tools" "cpio" "tar" "kmod" "coreutils" ];
    programs = inSbin [ "mke2fs" "dumpe2fs" "sfdisk" "mkfs.fat" "depmod" ] // inBin [ "mcopy" "mmd" "mksquashfs" "cpio" "tar" "dd" ];
    # mtools converts names through glibc's modules.
    keep = [ "usr/lib/*/gconv/gconv-modules*" "usr/lib/*/gconv/IBM850.so" ];
  };

  linux = {
    packages = [ "linux-image-${arch}" ];
    without = [ "kmod" "linux-base" "initramfs-tools" ];
  };
  linux-realtime = {
    packages = [ "linux-image-rt-${arch}" ];
    without = [ "kmod" "linux-base" "initramfs-tools" ];
  };
  guest-system = system [ ];
  host-system = system [ "systemd-sysv" "udev" "dbus" "openssh-server" "bash" "coreutils" "findutils" "grep" "sed" "tar" "gzip" "less" "iproute2" "util-linux" "firmware-realtek" "firmware-bnx2" "firmware-bnx2x" ];
  efi.packages = [ "systemd-boot-efi" ];
  microcode = {
    packages = if arch == "amd64" then [ "intel-microcode" "amd64-microcode" ] else [ ];
    without = [ "iucode-tool" ];
  };
  raspberry-pi = {
    packages = [ "raspi-firmware" ];
    without = [ "dosfstools" ];
  };

  # For booting the images in checks.
  firmware.packages = [ "ovmf" "qemu-efi-aarch64" ];
  ssh = {
    packages = [ "openssh-client" ];
    programs = inBin [ "ssh" "ssh-keygen" "ssh-keyscan" ];
  };
  # A machine with SSH and no Nix, for the tests of --ssh, --peer and --vm.
  board.packages = [ "openssh-server" "sudo" "dash" "tar" "coreutils" "util-linux" "mount" "iproute2" "grep" "sed" ];
  # The test machine that runs limits at real speed. Debian has User-Mode Linux only for x86.
  user-mode-linux.packages = if arch == "amd64" then [ "user-mode-linux" ] else [ ];
  user-mode-system.packages = [ "systemd" "dbus" "kmod" "apparmor" "docker.io" "podman" "netavark" ]
    ++ [ "dash" "bash" "coreutils" "findutils" "grep" "sed" "mawk" "tar" "gzip" "util-linux" "mount" "procps" "iproute2" ];
  # What `tare archive` takes along, for a machine with no Nix.
  archive-tools = {
    packages = [ "nix-bin" "util-linux" "dash" ];
    programs = inBin [ "unshare" ] // genAttrs [ "nix" "nix-store" "nix-instantiate" ] (_: "usr/bin/nix") // { sh = "usr/bin/dash"; };
    keep = [ "usr/libexec/nix/build-remote" ];
    # Nix loads it by name before it builds.
    libraries = [ "libnss_dns.so.2" ];
  };
  device-tree = {
    packages = [ "device-tree-compiler" ];
    programs = inBin [ "fdtput" "fdtget" ];
  };

  # It resolves `--with` and renews the locks.
  apt = {
    packages = [ "apt" "gpgv" "debian-archive-keyring" "dpkg" ];
    programs = inBin [ "apt-get" "apt-cache" "apt-config" "apt-key" "gpgv" "dpkg" ];
    keep = [ "usr/lib/apt/methods" "usr/share/keyrings/debian-archive-keyring.gpg" "usr/share/dpkg/*table" ];
  };

  # For the test that compares Tare's engines with an ordinary installation. It runs on the machine's own apt and Perl.
  installer = {
    packages = [ "mmdebstrap" ];
    without = [ "apt" "python3" ];
  };

  browser.packages = [ "chromium" "chromium-driver" "fonts-dejavu-core" ];

  # For the user's own images: decompressing them, and unpacking their layers where no engine does.
  decompressor = {
    packages = [ "zstd" ];
    programs = inBin [ "zstd" ];
  };
  # For an image that is named, or built from a Dockerfile.
  skopeo = {
    packages = [ "skopeo" ];
    programs = inBin [ "skopeo" ];
  };
  buildah = {
    packages = [ "buildah" ];
    programs = inBin [ "buildah" ];
  };
  # The tests of those fetch from it.
  registry = {
    packages = [ "docker-registry" ];
    programs = inBin [ "docker-registry" ];
  };
  unpacking = {
    packages = [ "umoci" "tar" "coreutils" "findutils" ];
    programs = inBin [ "umoci" "tar" "cp" "find" "xargs" ];
  };

  # Podman's DNS server, which only the networks of a Compose file need.
  podman-dns = {
    packages = [ "aardvark-dns" ];
    without = [ "netavark" ];
    programs.aardvark-dns = "usr/lib/podman/aardvark-dns";
  };

  # Natively, it leads a published port to a service that has a network of its own.
  nft = {
    packages = [ "nftables" ];
    programs = inSbin [ "nft" ];
  };

  # For Kubernetes manifests. Its parser in plain Python runs on any of the sets above.
  yaml = {
    packages = [ "python3-yaml" ];
    without = [ "python3" ];
    keep = [ "usr/lib/python3/dist-packages/yaml/*.py" ];
  };

  strace = {
    packages = [ "strace" ];
    programs = inBin [ "strace" ];
  };

  # `tare explain` profiles with it, from outside the platform.
  perf = {
    packages = [ "linux-perf" ];
    # Only its scripts need them.
    without = [ "python3" "perl" ];
    programs = inBin [ "perf" ];
  };

  bash = {
    packages = [ "bash" ];
    programs = inBin [ "bash" ];
  };

  shellcheck = {
    packages = [ "shellcheck" ];
    programs = inBin [ "shellcheck" ];
  };
}
