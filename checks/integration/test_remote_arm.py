"""--ssh from this machine to an emulated one of the other architecture."""

from harness import HOST, LAB, journal, needs_root, realise, slow, table
from machines import Emulated, network

pytestmark = [needs_root, slow]
OTHER = "aarch64" if HOST == "x86" else "x86"


def test_the_programs_are_built_here_for_it_and_run_there(scratch, tmp_path):
    # The test's network has no mirror, so this fetches.
    realise(f'{LAB}.hosts.{OTHER}.remote {{ benchmarks = [ "ping" ]; platforms = [ "nspawn" ]; workload = null; }}')
    with network(scratch) as lan:
        Emulated(lan, "board", 1, host=OTHER).await_ssh()
        options = ["--scale=smoke", "--benchmarks=ping", "--platforms=nspawn", "--rounds=1", "--ssh=board"]
        lan.tare("run", *options, "--out", tmp_path / "out")
    assert journal(tmp_path / "out", "run")[0]["request"]["host"] == OTHER
    assert {row["platform"] for row in table(tmp_path / "out/samples.csv")} == {"native", "nspawn"}
