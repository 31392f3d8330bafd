"""What the page shows of result folders."""

import csv
import html
import json
import os
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qsl

import journals
import pytest
from varied import varied

import tare

LEVELS = {"native": 100, "box": 80, "jar": 40}


def links(page, text):
    return [html.unescape(link) for link in re.findall(r'href="([^"]*)"', page) if text in link]


def test_every_kind_of_folder_is_listed_with_its_state_and_opens(client, root):
    entries = journals.run(LEVELS)
    failed = journals.fail(entries, "box", [2])
    for name, some in {
        "old/whole": journals.run(LEVELS, name=os.fsdecode(b"\xff")),
        "cut": entries[:5],
        "bare": entries[:1],
        "failed": failed,
        "mended": [*failed, {"type": "resume"}, *entries[1:]],
        "table": [entries[0] | {"imported": {"file": "a.csv", "sha256": "1"}}, *entries[1:]],
        "rubbish": [[1]],
        "empty": [],
        "two/a": entries,
        "two/b": entries,
    }.items():
        journals.save(root / name, some)
    hosts = [{"destination": name, "folder": name, "order": entries[0], "collected": True} for name in "ab"]
    (root / "two/hosts.json").write_text(json.dumps({"hosts": hosts}))
    (root / "first").mkdir()
    shutil.copy(Path(journals.__file__).with_name("format-1") / "journal.txt", root / "first/journal.jsonl")
    journals.save(root / os.fsdecode(b"\xff"), entries)
    states = dict(re.findall(r'href="/run/(.*?)".*?class="tag .*?">(.*?)<', client.get("/").text, re.DOTALL))
    assert states == {
        **dict.fromkeys(["old/whole", "mended", "first", "two"], "finished"),
        **dict.fromkeys(["cut", "bare"], "stopped"),
        **dict.fromkeys(["rubbish", "empty"], "damaged"),
        "failed": "has failures",
        "table": "imported",
    }
    for name, state in states.items():
        assert client.get(f"/run/{name}").status_code == 200
        assert client.get(f"/values/{name}").status_code == (409 if state == "damaged" else 200)
    for view in ("figures", "history", "values"):
        page = client.get("/compare", query_string={"run": list(states), "view": view}).text
        assert "rubbish is left out" in page and "two/b" in page


def test_the_raw_values_are_in_order_with_the_outlier_marked_and_lead_to_the_output(client, root):
    levels = {"native": 100, "box": lambda number: 20 if number == 3 else 80}
    entries = journals.run(levels, noise=0, more=lambda platform, number: {"raw": f"raw/{platform}+{number}.txt"})
    folder = journals.save(root / "run", entries)
    (folder / "raw").mkdir()
    (folder / "raw/box+3.txt").write_text("it stalled")
    rows = re.findall(r"<tr( class=.outlier.)?><td>.*?href=\"(.*?)\">(.*?)<", client.get("/values/run").text, re.DOTALL)
    assert [float(value) for _, _, value in rows] == [entry["values"]["rate"] for entry in entries[1:-1]]
    (link,) = (link for is_outlier, link, _ in rows if is_outlier)
    assert "it stalled" in client.get(link).text and client.get(f"{link}&download=1").text == "it stalled"


def test_a_failure_has_its_cause_and_the_end_of_its_output(client, root):
    entries = journals.fail(journals.run(LEVELS), "box", [2], cause="it crashed")
    entries = [entry | {"raw": "raw/box.txt"} if entry["type"] == "failure" else entry for entry in entries]
    (journals.save(root / "run", entries) / "raw").mkdir()
    (root / "run/raw/box.txt").write_text("the banner\n" + "work\n" * 50 + "out of memory\n")
    page = client.get("/run/run").text
    assert "work on box, round 2: it crashed" in page and "out of memory" in page and "the banner" not in page
    assert "the banner" in client.get(links(page, "/output/")[0]).text


def test_the_table_to_download_is_the_folders_own_summary(client, root):
    folder = journals.save(root / "=run", journals.run(LEVELS))
    rows = list(csv.DictReader(client.get("/compare/summary.csv?run==run").text.splitlines()))
    assert [float(row["relative"]) for row in rows] == list(tare.summary(folder)["relative"])
    assert {row["run"] for row in rows} == {"'=run"}


def test_a_view_has_its_reference_and_filters_in_every_download(client, root):
    for name in "ab":
        journals.save(root / name, journals.run(LEVELS, noise=0, metrics=["rate", "time"]))
    journals.save(root / "lacking", journals.run({"native": 1}))
    journals.save(root / "board", journals.run(LEVELS, host="rpi4"))
    page = client.get(
        "/compare?run=a&run=b&run=lacking&run=board&machine=x86&reference=box&platform=jar&filter=RAT"
    ).text
    assert "lacking is left out: it has no platform, label or case box" in page and page.count("<b>2.00") == 2
    (summary,), (samples,), (svg,), (pdf,) = (
        links(page, kind) for kind in ("summary.csv", "samples.csv", ".svg", ".pdf")
    )
    rows = csv.DictReader(client.get(summary).text.splitlines())
    assert [(row["run"], row["platform"], row["metric"], float(row["relative"])) for row in rows] == [
        (name, platform, "rate", pytest.approx(percent))
        for name in "ab"
        for platform, percent in [("box", 100), ("jar", 50)]
    ]
    assert len(client.get(samples).text.splitlines()) == 1 + 2 * 2 * 6
    assert "b, against box" in client.get(svg).text and client.get(pdf).data.startswith(b"%PDF")


def test_a_start_is_drawn_in_the_seconds_that_its_number_has(client, root):
    metrics = {"time": {"unit": "s", "better": "lower", "byDifference": True}}
    levels = {"native": 0.001, "box": 0.201, "jar": 0.401}
    journals.save(root / "a", journals.run(levels, noise=0, benchmark={"metrics": metrics}))
    page = client.get("/compare?run=a").text
    zero, box, _, jar = map(float, re.findall(r'(?:"hundred" x1|circle cx)="([\d.]+)%', page))
    assert (
        "<b>+0.4 s</b>" in page and ">0.2 s</text>" in page and jar - zero == pytest.approx(2 * (box - zero), abs=0.3)
    )
    assert "seconds more than the reference" in client.get(links(page, ".svg")[0]).text


def test_the_history_is_that_of_the_command(client, root):
    for day in range(1, 9):
        journals.save(root / f"day-{day}", journals.run(LEVELS | {"box": 80 if day < 5 else 60}, seed=day))
    page = client.get("/compare", query_string={"run": os.listdir(root), "view": "history", "platform": "box"}).text
    (changes,), (svg,) = links(page, "changes.csv"), links(page, ".svg")
    assert re.fullmatch(
        r"platform,benchmark,metric,run,change\nbox,work,rate,day-5,-2[45]\.\d+\n", client.get(changes).text
    )
    assert "times as long as native" in client.get(svg).text


def test_the_list_names_a_users_command_and_marks_an_explanation(client, root):
    first, *rest = journals.run(LEVELS)
    first["request"] |= {"workloads": {"": {"definition": {"description": "make <all>"}}}, "explain": {}}
    journals.save(root / "mine", [first, *rest])
    assert "make &lt;all&gt;, explained, at quick scale" in client.get("/").text


@pytest.mark.parametrize("box", [0, 5, -5])
def test_a_value_of_zero_or_below_is_shown_as_one_on_every_page(client, root, box):
    metrics = {"errors": {"unit": "ms", "better": "lower", "mayBeZero": True}}
    entries = journals.run({"native": lambda _: 0, "box": lambda _: box}, noise=0, benchmark={"metrics": metrics})
    for name in "ab":
        journals.save(root / name, entries)
    seen, waiting = {}, ["/", "/compare?run=a&run=b"]
    while waiting:
        if (link := waiting.pop()) not in seen:
            seen[link] = answer = client.get(link)
            assert answer.status_code == 200, link
            if answer.mimetype == "text/html":
                assert not re.search(r"\bnan\b|>failed</td>", answer.text), link
                waiting += [each for each in links(answer.text, "") if re.match(r"/(runs?|values|compare)\b", each)]
    assert any(answer.get_data().count(b"<circle class=") == 12 for answer in seen.values())


def test_a_label_can_be_the_reference_and_a_sweep_shows_its_curves(client, root):
    journals.save(
        root / "run", varied({f"native/{label}/n={n}": n * len(label) for label in ("a", "bb") for n in (1, 2)}, 0)
    )
    assert '<option value="bb">' in client.get("/compare?run=run").text
    page = client.get("/compare?run=run&reference=bb&platform=native/a/n=2").text
    rows = csv.DictReader(client.get(links(page, "summary.csv")[0]).text.splitlines())
    assert {row["case"]: round(float(row["relative"])) for row in rows}["native/a/n=2"] == 200
    assert "times as long as a" in client.get("/run/run").text


def copy_run(root, name):
    (root / name).mkdir()
    shutil.copy(Path(journals.__file__).parent / name / "journal.txt", root / name / "journal.jsonl")


def test_a_filter_matches_the_beginnings_of_words_and_the_subject(client, root):
    def find(words):
        rows = csv.DictReader(client.get(f"/compare/summary.csv?run=default-run&filter={words}").text.splitlines())
        return {row["benchmark"] for row in rows}

    copy_run(root, "default-run")
    assert find("ping") == {"ping"} and find("*ping") == {"ping"} | find("start") != {"ping"}
    assert find("disk") == {"bonnie++", "dbench", "fio", "sysbench-fileio", "sysbench-fsync"}


def test_a_reference_that_was_skipped_gives_its_reason(client, root):
    first, *rest = journals.run(LEVELS)
    skip = {"type": "skip", "case": "box", "benchmark": None, "cause": "it needs root", "remedy": ""}
    journals.save(root / "run", [first, skip, *(each for each in rest if "box" not in each.values())])
    page = client.get("/compare?run=run&reference=box").text
    assert "box has no value there, since it was skipped: it needs root" in page and "inconclusive" not in page


def test_a_filtered_historys_table_has_the_rows_of_its_reference(client, root):
    for name in "ab":
        journals.save(root / name, journals.run(LEVELS))
    rows = csv.DictReader(client.get("/compare/summary.csv?run=a&run=b&view=history&platform=jar").text.splitlines())
    assert {row["case"] for row in rows} == {"native", "jar"}


def test_an_explanation_has_its_variants_in_every_view_and_its_remedies_with_their_flags(client, root):
    (root / "format-1").mkdir()
    copy_run(root, name := "format-1/explanation")
    for address in (f"/values/{name}", f"/compare?run={name}"):
        assert "podman:seccomp=off" in client.get(address).text, address
    page = client.get(f"/run/{name}").text
    assert re.search(r'class="remedy">.*<code>--network[= ]host</code>', page) and "<span>explain</span>" in page


@pytest.mark.parametrize(("study", "has_form"), [("quick", True), ("gone", False)])
def test_why_leads_to_the_form_that_explains_the_cost_or_else_to_the_command(client, root, study, has_form):
    journals.save(root / "run", journals.run({"native": 2, "box": 1}, engines={"box": {}}, study=study))
    link = html.unescape(re.search(r'<a href="([^"]*)">Why\?', client.get("/run/run").text)[1])
    assert link.startswith("/new?" if has_form else "/report/run#")
    if has_form:
        fields = dict(parse_qsl(link.partition("?")[2]))
        assert (fields["question"], fields["more_platforms"], fields["benchmarks"]) == ("explain", "box", "work")
        assert client.post("/new", data=fields).status_code == 200
