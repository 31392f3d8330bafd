# The parts of the machines that user_mode.py boots. Each is a JSON file of store paths.
lab:
let
  inherit (builtins) listToAttrs toJSON;
  inherit (import ../../../nix/lib/prelude.nix) lines mapAttrsToList;
  inherit (lab) pkgs;
  isolation = import ../../../nix/sandbox { inherit pkgs; };

  kernel = pkgs.root "user-mode-linux" (pkgs.sets.user-mode-linux // { files = isolation.accounts; });
  nix = pkgs.set "archive-tools";

  units = import ../../../nix/os/units.nix {
    "script.service" = {
      Unit = {
        # Docker starts when it is first asked, so a script that does not use it does not wait for it.
        Wants = "dbus.socket docker.socket";
        After = "dbus.socket docker.socket";
        SuccessAction = "poweroff-immediate";
        FailureAction = "poweroff-immediate";
      };
      Service = {
        Type = "oneshot";
        Environment = "HOME=/root LANG=C.UTF-8 NIX_LIBEXEC_DIR=${nix}/usr/libexec PATH=/usr/local/bin:/usr/sbin:/usr/bin:${nix}/bin";
        WorkingDirectory = "/work";
        ExecStart = "/bin/sh -c 'sh -e /run/outside/script; echo $? >/run/outside/status'";
        StandardOutput = "file:/run/outside/output";
        # A script may run out of memory on purpose, and what it leaves running ends with the machine.
        OOMPolicy = "continue";
        KillSignal = "SIGKILL";
        TasksMax = "infinity";
      };
    };
  };

  # What the packages' maintainer scripts and an installer would add. It is apart from them, since they are slow to unpack.
  settings = pkgs.root "user-mode-settings" {
    packages = [ ];
    files = {
      "etc/hostname" = "user-mode\n";
      "etc/hosts" = "127.0.0.1 localhost user-mode\n";
      "etc/resolv.conf" = "";
      "etc/machine-id" = "0123456789abcdef0123456789abcdef\n";
      "etc/passwd" = lines [ "root:x:0:0:root:/root:/bin/sh" "messagebus:x:100:100::/:/bin/false" "nobody:x:65534:65534::/:/bin/sh" ];
      "etc/group" = lines [ "root:x:0:" "messagebus:x:100:" "docker:x:101:" "nogroup:x:65534:" ];
      "etc/nix/nix.conf" = lines [ "build-users-group =" "substitute = false" "extra-experimental-features = nix-command flakes" ];
      "usr/lib/os-release" = "ID=debian\nVERSION_ID=12\n";
    } // listToAttrs (mapAttrsToList (name: value: { name = "etc/systemd/system/${name}"; inherit value; }) units);
    links = { "usr/bin/awk" = "/usr/bin/mawk"; "usr/lib/modules" = "${kernel}/usr/lib/uml/modules"; };
  };

  bare = {
    inherit kernel;
    inherit (isolation.lab) room unshare;
    shell = "${pkgs.seed}/bin/busybox";
    mkfs = "${pkgs.set "mkfs"}/bin/mke2fs";
  };
in
{
  bare = pkgs.file "user-mode-bare.json" (toJSON bare);

  whole = pkgs.file "user-mode.json" (toJSON (bare // {
    inherit settings;
    packages = pkgs.root "user-mode-system" pkgs.sets.user-mode-system;
    tare = lab.commands.default;
    engines = toString (map (name: lab.hosts.x86.engines.${name}.tools) [ "docker" "podman" ]);
  }));
}
