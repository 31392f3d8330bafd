"""`tare size` on workloads with planted needs. Limits need cgroups, and so User-Mode Linux."""

import shlex

from harness import CHECKOUT, LAB, needs_root, realise, slow, table, tare
from user_mode import needs_user_mode_linux, run_in_machine

pytestmark = [*needs_user_mode_linux, slow]


def describe_server(mib, cpu_ms, sleep_ms):
    source = CHECKOUT / "checks/integration/planted-server.c"
    built = realise(f'{LAB}.pkgs.compile "planted-server" {{ sources = [ {source} ]; }}').stdout.strip()
    return [f"--command=planted-server {mib} {cpu_ms} {sleep_ms}", f"--with-nix={built}", "--port=8000", "--duration=2"]


def holding(folder, setting):
    rows = table(folder / "sizing.csv")
    return {row["value"]: row["verdict"] for row in rows if row["setting"] == setting}


def test_a_server_gets_the_cpu_and_memory_that_it_needs(tmp_path):
    # At ten requests a second, it needs 0.35 CPUs.
    server = [*describe_server(76, 35, 0), "--rate=10", "--platforms=podman"]
    # This fetches and builds the server's root, which the machine could not.
    tare("run", *server, "--rounds=1", "--out", tmp_path / "outside")
    said = run_in_machine(
        shlex.join(["tare", "size", *server, "--target=p90<400ms", "--out=out"]), tmp_path, timeout=1800
    )
    (tmp_path / "said").write_text(said)
    assert "(emulated)" in said and any(
        f"--cpus={cpus} --memory={mib}m" in said for cpus in (0.5, 0.75) for mib in (96, 128)
    )
    assert (holding(tmp_path / "out", "cpus")["0.25"], holding(tmp_path / "out", "memory")["64m"]) == ("fails", "fails")
    assert "it is throttled in " in said


def test_a_command_gets_its_memory_and_an_impossible_target_gets_nothing(tmp_path):
    # dd fills a buffer of the whole block.
    command = ["--command=dd if=/dev/zero of=/dev/null bs=38M count=1 && sleep 1", "--platforms=podman:cpus=1"]
    tare("run", command[0], "--platforms=podman", "--rounds=1", "--out", tmp_path / "outside")
    size = shlex.join(["tare", "size", *command])
    said = run_in_machine(f"{size} --target='time<20s' --out=out; ! {size} --target='time<10ms' --out=none", tmp_path)
    assert "needs 48 MiB" in said and "32 MiB fails: it is killed" in said
    assert "no setting was shown to hold time under 10 ms. With no limits" in said


@needs_root
def test_the_highest_rate_is_that_at_which_the_queue_stays_short(tmp_path):
    # It can answer about 22 requests a second.
    server = [*describe_server(1, 0, 45), "--platforms=native"]
    done = tare("size", *server, "--target=p90<150ms", "--find=rate", "--out", tmp_path)
    assert any(f"holds up to {rate} requests a second" in done.stdout for rate in (16, 20))
    assert [
        value for value, verdict in holding(tmp_path, "rate").items() if verdict == "holds" and int(value) > 20
    ] == []
    assert {row["n"] for row in table(tmp_path / "summary.csv")} == {"5"}
