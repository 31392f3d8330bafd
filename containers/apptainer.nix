{ pkgs, isolation, ... }:
let
  # Debian lacks Apptainer, and its squashfuse has only one thread.
  pins.amd64 = {
    packages = [ "apptainer=1.4.5=h6ccafba_0" "squashfuse=0.6.1=hc12fc2f_0" ];
    programs = [ "apptainer" "squashfuse_ll" "../libexec/apptainer/bin/starter" "../libexec/apptainer/lib/offsetpreload.so" "../etc/apptainer/apptainer.conf" ];
    sha256 = "1lq1klahpwj07b10gh1i0a19klmzw2bb3dvky00s8j6ww26scj8g";
  };
  isPinned = pins ? ${pkgs.arch};
  fetched = import ../nix/pkgs/conda.nix pkgs "apptainer" pins.${pkgs.arch};

  root = pkgs.root "apptainer" {
    packages = [ "squashfs-tools" "libfuse3-3" "libseccomp2" "coreutils" "dash" ];
    files = isolation.accounts;
  };
  # It finds its other files from where its program lies.
  prefix = pkgs.run "apptainer" { inherit fetched; } ''
    mkdir $out && cd $out && mkdir -p bin libexec/apptainer/bin libexec/apptainer/lib etc/apptainer var/apptainer/mnt/session
    cp $fetched/apptainer bin && cp $fetched/starter $fetched/squashfuse_ll libexec/apptainer/bin
    cp $fetched/offsetpreload.so libexec/apptainer/lib && cp $fetched/apptainer.conf etc/apptainer
    : >etc/apptainer/capability.json && : >etc/apptainer/ecl.toml
  '';
  script = isolation.script "apptainer" ./scripts/apptainer.sh;
  apptainer = isolation.inRoom [ "TMPDIR=$state" "${prefix}/bin/apptainer" "--quiet" ];
in
{
  apptainer = {
    description = "Apptainer without root, in a read-only SIF file through squashfuse, and on the host's network";
    kind = "container";
    available = isPinned;
    requires = [{ need = "device"; name = "/dev/fuse"; }]
      ++ [ (if isPinned then fetched.requirement else { need = "impossible"; cause = "no Apptainer is pinned for ARM"; }) ];
    tools = pkgs.madeFrom ([ root ] ++ (if isPinned then [ fetched ] else [ ])) root;
    state = "apptainer";
    seconds = 0.5;
    enter = isolation.room root ++ [ script "enter" "$state" "$scratch" ];
    load = [ ([ script "load" "$state" "$rootfs" "$image" ] ++ apptainer) ];
    # Without --contain, a workload would have the machine's devices, and a /tmp in memory.
    run = apptainer ++ [ "exec" "--userns" "--contain" "--no-mount=/etc/localtime" "--workdir=$state/work" "--bind=$scratch:/scratch" "$devices" "$state/$image.sif" ];
    device = "--bind=$path";
    volume = "--bind=$source:$target";
    readOnlyVolume = "--bind=$source:$target:ro";
    remedy = "It needs user namespaces, /dev/fuse, and micromamba on the PATH to fetch it.";
  };
}
