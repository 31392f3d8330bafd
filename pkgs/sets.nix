# The lab's own programs. Benchmarks, engines and hosts name their packages themselves.
{ arch }:
let
  inherit (import ../lib/prelude.nix) genAttrs;
  inBin = names: genAttrs names (name: "usr/bin/${name}");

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
      base = python ([ "python3-rich" "python3-debian" "python3-jinja2" "python3-pandas" "python3-scipy" "python3-matplotlib" ] ++ more);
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
    programs = inBin [ "unshare" "nsenter" "setpriv" "mount" "umount" "ip" ];
  };

  python-runner = python [ ];
  python-lock = python [ "python3-debian" ];
  python = fullPython [ ];
  python-dev = fullPython [ "python3-pytest" "python3-hypothesis" "python3-mypy" ];

  bash = {
    packages = [ "bash" ];
    programs = inBin [ "bash" ];
  };

  shellcheck = {
    packages = [ "shellcheck" ];
    programs = inBin [ "shellcheck" ];
  };
}
