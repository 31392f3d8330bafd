"""Opens reports in the locked Chromium, with no network, and measures where things land."""

import html
import json
import random
import re
import shutil

import pytest
from journals import save
from searched import searched
from varied import varied

from harness import CHECKOUT, call, tare
from serving import build_browser

NASTY = "<img src=x onerror=document.title=1>"
PLATFORMS = ["native", "native:control", "vm", "box", "vm+box", NASTY, *(f"engine:variant-{n}" for n in range(8))]
DEFAULT_RUN = CHECKOUT / "analysis/tests/default-run/journal.txt"
SCREENS = [(1280, 900), (390, 844)]
# The report may run no script, so one beside it looks in through a frame of the size under test.
PROBE = """<!doctype html><iframe src="out/report.html" style="width: %dpx; height: %dpx; border: 0"></iframe>
<script>onload = () => {
  const view = frames[0], page = view.document, all = query => [...page.querySelectorAll(query)];
  const box = query => page.querySelector(query).getBoundingClientRect();
  const found = {
    title: page.title,
    foreign: all("img, script, iframe, object").length,
    text: page.body.innerText,
    findings: all(".finding").map(one => ({
      heading: one.querySelector("b")?.textContent,
      bars: one.querySelectorAll("svg path[stroke-width='7']").length,
      bottom: one.getBoundingClientRect().bottom,
    })),
    firstCaveat: box(".answer + *").top,
    lead: {text: page.querySelector(".lead").innerText, bottom: box(".lead").bottom},
    matrixHidden: box("table").right - view.innerWidth,
    brokenLinks: all("a").filter(link => !page.getElementById(link.hash.slice(1))).length,
  };
  all("nav a, .matrix tbody th a").at(-1).click();
  found.clicked = {top: box(":target").top, text: page.querySelector(":target").innerText};
  all("details").forEach(one => one.open = true);
  found.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  found.scrolling = all(".wide").filter(one => one.scrollWidth > one.clientWidth + 1).length;
  found.smallestText = Math.min(...all("svg text").map(text => text.getBoundingClientRect().height));
  found.figures = all("svg").length;
  found.clipped = all("svg text").filter(text => {
    const own = text.getBBox(), whole = text.ownerSVGElement.viewBox.baseVal;
    return own.x < 0 || own.x + own.width > whole.width || own.y + own.height > whole.y + whole.height;
  }).map(text => text.textContent);
  document.body.textContent = "found " + JSON.stringify(found);
}</script>"""


@pytest.fixture(scope="module")
def browser():
    return f"{build_browser()}/bin/browser"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("pages"), random.Random(1)
    rows = [
        f"{platform},benchmark-{metric // 3},metric_{metric},ms,{number},{(100 + 4 * place) * chance.uniform(1, 1.02)}"
        for place, platform in enumerate(PLATFORMS)
        for metric in range(66)
        for number in range(1, 5)
    ]
    (folder / "study.csv").write_text("\n".join(["platform,benchmark,metric,unit,round,value", *rows]))
    tare("import", folder / "study.csv", "--out", folder / "out")
    return folder


def measure_page(browser, pages, state, width, height):
    (pages / "probe.html").write_text(PROBE % (width, height))
    flags = "--allow-file-access-from-files", "--dump-dom"
    done = call(browser, state, pages, *flags, "file:///scratch/probe.html", timeout=120)
    found = json.loads(html.unescape(re.search(r"<body>found (.*)</body>", done.stdout)[1]))
    assert (found["overflow"], found["brokenLinks"], found["clipped"], found["foreign"]) == (0, 0, [], 0)
    assert found["matrixHidden"] <= 0 and all(each["bottom"] <= found["firstCaveat"] for each in found["findings"])
    assert found["lead"]["bottom"] < height / 3 and round(found["smallestText"]) >= 11
    assert width > 1000 or found["scrolling"] == 0
    return found


@pytest.mark.parametrize(("width", "height"), SCREENS)
def test_the_first_screen_of_a_default_run_has_the_answer_and_every_subject(browser, tmp_path_factory, width, height):
    pages = tmp_path_factory.mktemp("default")
    (pages / "out").mkdir()
    shutil.copy(DEFAULT_RUN, pages / "out/journal.jsonl")
    tare("report", pages / "out")
    found = measure_page(browser, pages, tmp_path_factory.mktemp("state"), width, height)
    subjects = [(finding["heading"], finding["bars"]) for finding in found["findings"]]
    assert subjects == [(heading, 4) for heading in ("CPU.", "Memory.", "Disk.", "Network.", "Start-up.")]
    assert found["findings"][-1]["bottom"] < height and found["lead"]["text"].startswith(
        "The largest cost is in network"
    )


@pytest.mark.parametrize(("width", "height"), SCREENS)
def test_a_large_report_can_be_read(browser, pages, tmp_path, width, height):
    found = measure_page(browser, pages, tmp_path, width, height)
    assert found["title"] == "Tare: 12 platforms against native" and NASTY in found["text"]
    assert (len(found["findings"]), found["figures"]) == (6, 6 + 23)
    assert 0 <= round(found["clicked"]["top"]) < height
    assert re.search(r"metric_65\s+native\s+4\s+10[0-2] ms", found["clicked"]["text"])
    assert found["findings"][2]["bottom"] < height


def test_the_curves_of_a_sweep_fit_a_phone(browser, tmp_path_factory):
    pages = tmp_path_factory.mktemp("sweep")
    names = (f"{name}/threads={2**power}" for name in ("native", "docker", "podman:rootless") for power in range(12))
    save(pages / "out", varied({name: 1e5 * len(name) for name in names}, 0.05, ["rate"]))
    tare("report", pages / "out")
    found = measure_page(browser, pages, tmp_path_factory.mktemp("state"), *SCREENS[1])
    assert [finding["heading"] for finding in found["findings"]] == ["rate, by threads."]


def test_the_chart_and_the_steps_of_a_search_fit_a_phone(browser, tmp_path_factory):
    pages = tmp_path_factory.mktemp("search")
    save(pages / "out", searched())
    tare("report", pages / "out")
    found = measure_page(browser, pages, tmp_path_factory.mktemp("state"), *SCREENS[1])
    assert "needs 1 CPU" in found["lead"]["text"] and found["figures"] == 1


def test_the_causes_of_an_explanation_fit_a_phone(browser, tmp_path_factory):
    pages = tmp_path_factory.mktemp("explanation")
    (pages / "out").mkdir()
    shutil.copy(CHECKOUT / "analysis/tests/format-1/explanation/journal.txt", pages / "out/journal.jsonl")
    tare("report", pages / "out")
    found = measure_page(browser, pages, tmp_path_factory.mktemp("state"), *SCREENS[1])
    assert "the container's own network" in found["lead"]["text"]
