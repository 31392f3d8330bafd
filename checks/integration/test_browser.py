"""Opens a large report in the locked Chromium, with no network, and measures where things land."""

import html
import json
import random
import re

import pytest

from harness import CHECKOUT, call, tare

NASTY = "<img src=x onerror=document.title=1>"
PLATFORMS = ["native", "native:control", "vm", "box", "vm+box", NASTY, *(f"engine:variant-{n}" for n in range(8))]
# The report may run no script, so one beside it looks in through a frame of the size under test.
PROBE = """<!doctype html><iframe src="out/report.html" style="width: %dpx; height: %dpx; border: 0"></iframe>
<script>onload = () => {
  const view = frames[0], page = view.document, all = query => [...page.querySelectorAll(query)];
  const box = query => page.querySelector(query).getBoundingClientRect();
  const found = {
    title: page.title,
    foreign: all("img, script, iframe, object").length,
    text: page.body.innerText,
    firstScreen: [".findings li", ".notes li", ".matrix td.slower"].map(query => box(query).bottom),
    matrixHidden: box(".matrix").right - view.innerWidth,
    brokenLinks: all("a").filter(link => !page.getElementById(link.hash.slice(1))).length,
  };
  all(".matrix tbody a").at(-1).click();
  found.clicked = {top: box(":target").top, text: page.querySelector(":target").innerText};
  all("details").forEach(one => one.open = true);
  found.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  found.figures = all("svg").length;
  found.clipped = all("svg text").filter(text => {
    const own = text.getBBox(), whole = text.ownerSVGElement.viewBox.baseVal;
    return own.x < 0 || own.x + own.width > whole.width || own.y + own.height > whole.height;
  }).map(text => text.textContent);
  document.body.textContent = "found " + JSON.stringify(found);
}</script>"""


@pytest.fixture(scope="module")
def browser():
    derivation = call("nix-instantiate", CHECKOUT / "tests/browser.nix").stdout.strip()
    call("sh", CHECKOUT / "pkgs/fetch.sh", derivation)
    return call("nix-store", "--realise", derivation).stdout.strip() + "/bin/browser"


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


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (390, 844)])
def test_the_report_can_be_read(browser, pages, tmp_path, width, height):
    (pages / "probe.html").write_text(PROBE % (width, height))
    done = call(
        browser,
        tmp_path,
        pages,
        "--allow-file-access-from-files",
        "--dump-dom",
        "file:///scratch/probe.html",
        timeout=120,
    )
    found = json.loads(html.unescape(re.search(r"<body>found (.*)</body>", done.stdout)[1]))
    assert (found["title"], found["foreign"]) == ("Tare: study on imported", 0) and NASTY in found["text"]
    assert (found["overflow"], found["brokenLinks"], found["clipped"]) == (0, 0, [])
    assert found["figures"] == 23
    assert 0 <= round(found["clicked"]["top"]) < height and re.search(
        r"metric_65\s+native\s+4\s+10\d.*ms", found["clicked"]["text"]
    )
    # A phone has room for the findings and the warnings, and the matrix scrolls.
    assert max(found["firstScreen"][: 3 if width > 1000 else 2]) < height
    assert width < 1000 or found["matrixHidden"] <= 0
