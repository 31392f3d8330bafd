"""`tare serve` with real runs, used through the locked Chromium."""

import html
import os
import re
import shlex
import socket
import subprocess
import urllib.error
from pathlib import Path

import journals
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from harness import CHECKOUT, journal, slow, table, tare, wait_for
from serving import PHONE, ask, await_text, read, resize, schedule, serving, tab_to
from tare_analysis.factors import Factor

WORK = {"study": "smoke", "benchmarks": "sysbench-cpu", "platforms": "native:control"}
FLAGS = ["smoke", "--benchmarks=sysbench-cpu", "--platforms=native:control"]


def test_a_run_is_scheduled_checked_and_compared_by_keyboard(driver, served, tmp_path):
    with serving(served, tmp_path / "state") as server:
        driver.get(server.address)
        wait_for(lambda: "token" not in driver.current_url, 30)
        tab_to(driver, "New run", Keys.ENTER)
        await_text(driver, "Choose a study")
        tab_to(driver, "study", "smoke")
        tab_to(driver, "rounds", "few")
        tab_to(driver, "Benchmarks", Keys.ENTER)
        tab_to(driver, "Platforms", Keys.ENTER)
        tab_to(driver, "platforms.native", Keys.ARROW_DOWN, Keys.SPACE)
        driver.find_element(By.ID, "benchmarks.sysbench-cpu").send_keys(Keys.SPACE)
        tab_to(driver, "benchmark.sysbench-cpu.", "1")
        driver.find_element(By.ID, "out").send_keys("mine", Keys.ENTER)
        await_text(driver, "'few' is not a whole number", "#rounds + .error")
        driver.find_element(By.ID, "rounds").send_keys(Keys.CONTROL, "a", Keys.NULL, "2", Keys.ENTER)
        await_text(driver, r"Benchmarks: 1, platforms: 2, rounds: 2\. Duration: about", "#plan")
        command = shlex.split(read(driver, "#plan .command"))
        assert read(driver, "#plan h3 + p") in tare(*command[command.index("run") :], "--dry-run").stdout
        tab_to(driver, "Add to the queue", Keys.ENTER)

        await_text(driver, "finished", "h1")
        control = table(served / "mine/summary.csv")[1]
        assert Factor(100 / float(control["relative"])).short in read(driver, ".figure") and control["n"] == "2"
        assert journal(served / "mine", "run")[0]["request"]["parameters"]["sysbench-cpu"].keys() > {"seconds"}
        tab_to(driver, "Raw values", Keys.ENTER)
        await_text(driver, "order of measurement")
        first = journal(served / "mine", "sample")[0]
        tab_to(driver, f"{first['values']['events']:.8g}", Keys.ENTER)
        await_text(driver, "events per second")
        assert read(driver, "pre").strip() == (served / "mine" / first["raw"]).read_text().strip()

        driver.get(server.link("/compare?run=mine"))
        tab_to(driver, "reference", "native:")
        tab_to(driver, "Show", Keys.ENTER)
        await_text(driver, re.escape(Factor(float(control["relative"]) / 100).short), ".figure .number")
        shared, shown = driver.current_url, read(driver)
        driver.delete_all_cookies()
        driver.refresh()
        driver.find_element(By.ID, "token").send_keys(server.address.partition("=")[2], Keys.ENTER)
        await_text(driver, "Nothing is pooled")
        assert read(driver) == shown and "reference=native%3Acontrol" in shared


@slow
def test_a_run_is_watched_outlives_its_server_and_is_stopped_and_resumed(driver, served, tmp_path):
    def count():
        return len(journal(served / "long", "sample"))

    with serving(served, tmp_path / "state") as server:
        schedule(server, WORK | {"rounds": "500", "out": "long"})
        schedule(server, WORK | {"rounds": "1", "timeout": "0.001", "out": "next"})
        driver.get(server.link("/run/long"))
        await_text(driver, r"\d+%, round \d+, about .* left")
        await_text(driver, r"\d to [-+]?\d|too wide", ".figure .number")
        server.process.kill()
    before = count()
    wait_for(lambda: count() > before)
    wait_for(lambda: driver.find_element(By.ID, "offline").is_displayed(), pause=0.2)

    with serving(served, tmp_path / "state") as server:
        driver.get(server.address)
        await_text(driver, r"(?s)long.*running.*next.*queued.*long has the machine")
        driver.get(server.link("/run/long"))
        tab_to(driver, "Stop", Keys.ENTER)
        await_text(driver, "stopped", "h1")
        kept = journal(served / "long", "sample")
        tab_to(driver, "Resume", Keys.ENTER)
        wait_for(lambda: count() > len(kept))
        assert journal(served / "long", "sample")[: len(kept)] == kept and journal(served / "next", "end")
        driver.get(server.link("/run/next"))
        assert journal(served / "next", "failure")[0]["cause"] in read(driver, ".failures")


def test_a_run_from_the_command_line_appears_and_the_page_stops_it(driver, served, tmp_path):
    with serving(served, tmp_path / "state") as server:
        driver.get(server.address)
        command = [CHECKOUT / "tare", "run", *FLAGS, "--rounds=500", "--out", served / "typed"]
        environment = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state")}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
            try:
                await_text(driver, r"(?s)typed.*running.*round \d+, about .* left")
                ask(server, "/stop/typed", {})
                assert "Every finished sample is kept" in process.communicate(timeout=120)[1]
            finally:
                process.terminate()
        await_text(driver, "stopped")


def test_every_page_fits_a_phone_names_its_controls_and_loads_only_from_the_server(driver, served, tmp_path):
    levels = {"native": 100, "kvm:cpus=2+docker:network=host:memory=256m": 90}
    for day in range(1, 7):
        entries = journals.run(levels | {"box": 98 - 20 * (day > 3)}, seed=day, more=lambda *_: {"raw": "raw/a.txt"})
        (journals.save(served / f"a-night-with-a-long-name-{day}", entries) / "raw").mkdir()
    name, every = "a-night-with-a-long-name-1", "&".join(f"run={name}" for name in os.listdir(served))
    (served / name / "raw/a.txt").write_text("wide " * 100)
    views = [f"/{view}/{name}?file=raw/a.txt" for view in ("run", "values", "output", "report")]
    measure = """return [
      document.documentElement.scrollWidth - document.documentElement.clientWidth,
      [...document.querySelectorAll("input:not([type=hidden]), select")]
        .filter(it => !it.labels.length && !it.ariaLabel).length,
      performance.getEntriesByType("resource").filter(it => !it.name.startsWith(location.origin)).length]"""
    with serving(served, tmp_path / "state") as server:
        driver.get(server.address)
        driver.get_log("browser")
        resize(driver, *PHONE)
        for address in ["/", "/new", *views, f"/compare?{every}", f"/compare?{every}&view=history"]:
            driver.get(server.link(address))
            driver.execute_script("document.querySelectorAll('details').forEach(it => it.open = true)")
            assert driver.execute_script(measure) == [0, 0, 0] and "Not allowed" not in read(driver), address
        assert "a step" in read(driver) and driver.get_log("browser") == []


def test_the_server_listens_on_loopback_alone_and_offers_only_what_it_was_given(served, tmp_path):
    (tmp_path / "own.toml").write_text('benchmarks = ["ping"]\nplatforms = ["native:control"]\n')
    with serving(served, tmp_path / "state", "--study", tmp_path / "own.toml") as server:
        port = int(server.origin.rpartition(":")[2])
        rows = [line.split() for path in Path("/proc/net").glob("tcp*") for line in path.read_text().splitlines()]
        assert [row[1] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"] == [
            f"0100007F:{port:04X}"
        ]
        assert "own on " in ask(server, "/new", {"study": "own.toml", "machines": "this machine"})
        with pytest.raises(urllib.error.HTTPError) as refusal:
            ask(server, "/new", WORK | {"guest_cpus": "1", "machines": "this machine"})
        assert 'id="guest_cpus-error">no platform of this run is a guest' in html.unescape(
            refusal.value.read().decode()
        )
        state = {"XDG_STATE_HOME": str(tmp_path / "state")}
        assert "another `tare serve`" in tare("serve", served, "--port=0", env=state, status=2, timeout=120).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "--port"
            in tare("serve", served, f"--port={taken.getsockname()[1]}", env=state, status=2, timeout=120).stderr
        )
