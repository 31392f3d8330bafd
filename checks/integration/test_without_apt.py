"""`--with` on a machine that is not Debian. Its apt, dpkg and keys are hidden in a mount namespace."""

from pathlib import Path

from harness import CHECKOUT, LAB, call, journal, needs_debian_mirror, needs_root, realise

pytestmark = needs_root
HIDE = """
for folder in /usr/lib/apt /usr/share/keyrings /usr/share/dpkg /var/lib/dpkg /var/lib/apt /etc/apt/trusted.gpg.d; do
  [ ! -d $folder ] || mount -t tmpfs none $folder
done
for program in /usr/bin/apt* /usr/bin/dpkg* /usr/bin/gpg*; do [ ! -f $program ] || mount --bind /dev/null $program; done
exec "$@"
"""
TARE = ["unshare", "--mount", "sh", "-ec", HIDE, "sh", CHECKOUT / "tare"]
RUN = ["run", "--command=hello", "--with=hello", "--platforms=native", "--rounds=1", "--schedule=launches"]


@needs_debian_mirror
def test_a_package_is_resolved_at_the_first_mirror_that_has_the_release(tmp_path: Path) -> None:
    mirror = call("sh", CHECKOUT / "nix/pkgs/mirrors.sh").stdout.split()[0]
    mirrors = {"TARE_MIRROR": "", "TARE_PUBLIC_MIRRORS": f"file:{tmp_path}/lacking {mirror}"}
    call(*TARE, *RUN, "--out", tmp_path / "out", env=mirrors)
    assert journal(tmp_path / "out", "run")[0]["request"]["workloads"][""]["pins"]["hello"]["version"].startswith(
        "2.10"
    )
    assert "Hello, world!" in (tmp_path / "out/raw/native.command.1.txt").read_text()


def test_a_mirror_that_debian_has_not_signed_is_refused(tmp_path: Path) -> None:
    realise(f'{LAB}.pkgs.set "apt"')
    (release := tmp_path / "mirror/dists/bookworm/Release").parent.mkdir(parents=True)
    release.write_text("Label: Debian\nCodename: bookworm\n")
    done = call(*TARE, *RUN, "--out", tmp_path / "out", env={"TARE_MIRROR": f"file:{tmp_path}/mirror"}, status=1)
    assert "no mirror gave Debian's bookworm" in done.stderr and "is not signed" in done.stderr
