"""The page's form in the locked Chromium, with the real command behind it."""

import http.server
import json
import shutil
import threading
import urllib.parse

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from harness import CHECKOUT, LAB, journal, needs_root, realise, slow, table, tare, wait_for
from serving import PHONE, await_text, press, read, resize, serving

SMALL = {"study": "smoke", "benchmarks": "sysbench-cpu", "platforms": "native", "rounds": "1"}


def fill(driver, server, fields):
    """The form's address holds its fields."""
    driver.get(server.link(f"/new?{urllib.parse.urlencode(fields, doseq=True)}"))


def plan(driver):
    driver.find_element(By.ID, "show-plan").click()
    await_text(driver, "Duration|There is no plan yet", "#plan")


def queue(driver, server, fields):
    fill(driver, server, fields)
    plan(driver)
    assert "Duration" in read(driver, "#plan"), read(driver, "#plan")
    driver.find_element(By.NAME, "queue").click()


def test_the_commands_own_refusal_stands_beside_the_field_that_caused_it(driver, served, tmp_path):
    mistakes = [
        ("benchmark.fio.megabytes", "9000000", {"benchmarks": "fio"}, "MiB free"),
        ("engine.kvm.memory", "900g", {"platforms": "kvm"}, "memory of kvm"),
        ("guest_memory", "512", {"platforms": "podman"}, "no platform of this run is a guest"),
        ("target", "p98<1ms", {"question": "rate", "workloads": "command true", "port": "80"}, "p98"),
        ("sweep", "nothing=1,2", {}, "nothing"),
    ]
    with serving(served, tmp_path / "state", "--command=true") as server:
        for name, value, others, words in mistakes:
            fill(driver, server, others | {name: value})
            plan(driver)
            errors = {each.get_attribute("id"): each.text for each in driver.find_elements(By.CLASS_NAME, "error")}
            assert list(errors) == [f"{name}-error"] and words in errors[f"{name}-error"], read(driver, "#plan")


@needs_root
def test_why_beside_a_cost_leads_to_the_plan_of_its_explanation(driver, served, tmp_path):
    (served / "first").mkdir(parents=True)
    shutil.copy(CHECKOUT / "analysis/tests/default-run/journal.txt", served / "first/journal.jsonl")
    with serving(served, tmp_path / "state") as server:
        driver.get(server.link("/run/first"))
        driver.find_element(By.LINK_TEXT, "Why?").click()
        await_text(driver, "Why it is slower")
        plan(driver)
        assert "Benchmarks: 1," in read(driver, "#plan") and "remedies" in read(driver, "#plan")


def test_the_form_outlasts_going_back_and_a_new_server_and_two_clicks_queue_one_run(driver, served, tmp_path):
    with serving(served, tmp_path / "state") as server:
        fill(driver, server, SMALL | {"start": "2999-01-01T00:00"})
        driver.find_element(By.ID, "name").send_keys("my run")
        plan(driver)
        driver.back()
        assert driver.find_element(By.ID, "name").get_attribute("value") == "my run"
    with serving(served, tmp_path / "state", port=server.origin.rpartition(":")[2]) as server:
        driver.find_element(By.ID, "show-plan").click()
        await_text(driver, "needs the token")
        driver.find_element(By.ID, "token").send_keys("mistyped", Keys.ENTER)
        await_text(driver, "token is wrong")
        driver.find_element(By.ID, "token").send_keys(server.address.partition("=")[2], Keys.ENTER)
        await_text(driver, "Show the plan")
        plan(driver)
        click_twice = (
            "const it = document.querySelector('[name=queue]'); it.click(); it.click(); return it.form.ariaBusy"
        )
        assert driver.execute_script(click_twice) == "true"
        await_text(driver, "queued", "h1")
        driver.find_element(By.LINK_TEXT, "Runs").click()
        await_text(driver, "my run")
        assert len(driver.find_elements(By.CSS_SELECTOR, "tbody tr")) == 1


def test_a_small_run_takes_few_stops_of_the_tab_key(driver, served, tmp_path):
    with serving(served, tmp_path / "state") as server:
        fill(driver, server, SMALL)
        for _ in range(30):
            press(driver, Keys.TAB)
            if driver.switch_to.active_element.get_attribute("id") == "show-plan":
                return
        pytest.fail("30 stops do not reach the button")


def test_another_server_on_loopback_does_not_get_the_token(driver, served, tmp_path):
    cookies = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers.get("Cookie"))
            self.send_error(404)

    with (
        serving(served, tmp_path / "state") as server,
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as other,
    ):
        threading.Thread(target=other.serve_forever, daemon=True).start()
        driver.get(server.address)
        driver.find_element(By.LINK_TEXT, "New run").click()
        await_text(driver, "Show the plan")
        driver.get(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    assert cookies and not any(cookies)


def test_a_resume_on_a_changed_machine_shows_the_refusal(driver, served, tmp_path):
    tare("run", "smoke", "--benchmarks=sysbench-cpu", "--platforms=native", "--rounds=1", "--out", served / "run")
    header, *rest, _ = map(json.loads, (served / "run/journal.jsonl").read_text().splitlines())
    header["machine"]["cpu"] = "Another CPU"
    (served / "run/journal.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in [header, *rest]))
    with serving(served, tmp_path / "state") as server:
        driver.get(server.link("/run/run"))
        driver.find_element(By.CSS_SELECTOR, "button.primary").click()
        await_text(driver, r"\ncpu: Another CPU is now .*\nResume it", "#status .problem")


def plant_server(folder):
    """Return a study whose server answers one request at a time, in 4 ms."""
    source = CHECKOUT / "checks/integration/planted-server.c"
    built = realise(f'{LAB}.pkgs.compile "planted-server" {{ sources = [ {source} ]; }}').stdout.strip()
    (folder / "server.toml").write_text(f'command = "planted-server 8 0 4"\nwith_nix = ["{built}"]\nport = 8000\n')
    return folder / "server.toml"


LOAD = {"study": "server.toml", "platforms": "native", "duration": "1"}
KINDS = {
    "versions": (
        {"workloads": ["command sleep 0.01", "command sleep 0.2"], "rounds": "3"},
        r"b takes .* as long as a",
        ".finding svg",
    ),
    "curves": (LOAD | {"sweep": "rate=50,1000", "rounds": "2"}, r"p99, by rate", ".finding svg"),
    "sizes": (LOAD | {"question": "rate", "target": "p50<100ms"}, r"holds|requests a second", "table.steps"),
    "neighbour": ({**SMALL, "neighbour": "cpu", "rounds": "2"}, "neighbour|beside", ".answer table, .finding svg"),
    "causes": (
        {"question": "explain", "benchmarks": "ping", "platforms": "podman", "rounds": "2"},
        r"podman .*cause",
        ".finding svg",
    ),
}


@needs_root
@slow
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_run_is_queued_and_shows_its_answer_on_a_phone(driver, served, tmp_path, kind):
    fields, answer, shown = KINDS[kind]
    offers = ["--command=sleep 0.01", "--command=sleep 0.2", "--study", plant_server(tmp_path)]
    with serving(served, tmp_path / "state", *offers) as server:
        resize(driver, *PHONE)
        queue(driver, server, fields | {"out": kind})
        wait_for(lambda: journal(served / kind, "end"), 900, 1)
        await_text(driver, "finished|has failures", "h1")
        await_text(driver, answer, ".answer")
        assert driver.find_elements(By.CSS_SELECTOR, shown) and table(served / kind / "summary.csv")
        assert driver.execute_script("return document.documentElement.scrollWidth") <= PHONE[0]
