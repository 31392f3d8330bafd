"""The schedule of slices, with the real engines and tools."""

import json
import re

import pytest

from harness import journal, needs_root, needs_steady_governor, slow, table, tare

pytestmark = needs_root


@needs_steady_governor
def test_the_default_study_is_sliced_but_for_two_benchmarks_and_each_round_gives_one_value(tmp_path):
    tare("run", "--platforms=docker", "--rounds=1", "--out", tmp_path)
    samples, plans = journal(tmp_path, "sample"), {plan["benchmark"]: plan for plan in journal(tmp_path, "plan")}
    assert not journal(tmp_path, "failure")
    # On a slow or busy machine, a slice of dbench does too little work.
    whole = ["dbench"] * (not plans["dbench"]["pacing"]["turns"]) + ["ping", "startup"]
    [note] = journal(tmp_path, "note")
    assert note["text"] == f"Not sliced, so each turn is one whole run: {', '.join(whole)}."
    assert sorted((sample["benchmark"], sample["case"]) for sample in samples) == sorted(
        (name, platform)
        for name in journal(tmp_path, "run")[0]["request"]["benchmarks"]
        for platform in ("docker", "native")
    )
    sliced = [sample for sample in samples if sample["benchmark"] not in whole]
    assert all(1 <= sample["slices"] <= plans[sample["benchmark"]]["pacing"]["turns"] for sample in sliced)
    assert {row["n"] for row in table(tmp_path / "summary.csv")} == {"1"}

    # The value can be worked out again from the tool's own output.
    sample = next(sample for sample in samples if sample["benchmark"] == "sysbench-cpu")
    [(fast_seconds, events)] = re.findall(
        r"total time: +(\S+)s\s+.* events: +(\d+)", (tmp_path / sample["raw"]).read_text()
    )
    seconds = float(fast_seconds) / plans["sysbench-cpu"]["parameters"]["clock"]
    assert abs(sample["values"]["events"] * seconds - int(events)) < 1e-6

    # A sender's own clock has its second, and its receiver's has the other platform's turns too.
    sent = [(tmp_path / sample["raw"]).read_text() for sample in samples if sample["benchmark"] == "iperf3-send"]
    ends = [json.loads(text[text.index("{") :])["end"] for text in sent]
    assert max(end["sum_received"]["seconds"] / end["sum_sent"]["seconds"] for end in ends) > 1.2


@needs_steady_governor
def test_a_sender_of_datagrams_pauses_on_a_veth_and_never_on_a_tap(tmp_path):
    tare("run", "--benchmarks=iperf3-udp", "--platforms=docker,podman:rootless", "--rounds=1", "--out", tmp_path)
    waited = {}
    for sample in journal(tmp_path, "sample"):
        text = (tmp_path / sample["raw"]).read_text()
        end = json.loads(text[text.index("{") :])["end"]
        waited[sample["case"]] = end["sum_received"]["seconds"] - end["sum_sent"]["seconds"]
        assert sample["values"]["received"] == pytest.approx(8 * end["sum_received"]["bytes"], rel=0.25)
    assert min(waited["native"], waited["docker"]) > 0.8 > waited["podman:rootless"]


@slow
@needs_steady_governor
def test_a_guest_takes_turns_with_native(tmp_path):
    options = [
        "--benchmarks=sysbench-cpu,iperf3-receive",
        "--platforms=tcg,docker",
        "--guest-memory=1024",
        "--rounds=1",
    ]
    tare("run", *options, "--out", tmp_path)
    assert not journal(tmp_path, "failure") + journal(tmp_path, "note")
    for name in ("sysbench-cpu", "iperf3-receive"):
        slices = [sample["slices"] for sample in journal(tmp_path, "sample") if sample["benchmark"] == name]
        assert len(slices) == 3 and min(slices) >= 1
