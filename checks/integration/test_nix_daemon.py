"""Plain `nix run` and `sudo nix run`, with Debian 13's Nix, a daemon, an untrusted user and an empty store."""

from harness import CHECKOUT, HOST, LAB, call, copy_checkout, needs_debian_mirror, needs_root, realise, slow, table

pytestmark = [needs_root, slow]


@needs_debian_mirror
def test_a_user_and_then_root_get_a_report(scratch):
    nix, checkout = realise(f'{LAB}.newer.set "nix"').stdout.strip(), copy_checkout(scratch / "tare")
    scratch.chmod(0o755)
    private = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    shell = realise(f'{LAB}.pkgs.set "shell"').stdout.strip() + "/bin/busybox"
    machine = [*private, "sh", CHECKOUT / "checks/integration/nix-daemon.sh", nix, shell, scratch]
    run = ["/nix/var/nix/profiles/default/bin/nix", "run", f"path:{checkout}#bench-{HOST}", "--"]
    run += ["--scale=smoke", "--rounds=1", "--benchmarks=ping", "--platforms=native"]
    for user in (65534, 0):
        (home := scratch / f"home-{user}").mkdir()
        call("chown", user, home)
        become = [f"HOME={home}", "setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        call(*machine, *become, *run, "--out", home / "out", cwd=home)
        assert len(table(home / "out/samples.csv")) == 1 and (home / "out/report.html").exists()
    assert "accepted connection" in (scratch / "daemon.log").read_text()
