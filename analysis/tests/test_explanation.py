"""The report of an explanation, from journals whose costs are known."""

import csv
import random
import shlex

import journals
import pytest

from tare_analysis.factors import TIMES
from tare_analysis.report.explanation.leads import ProfilePair, match_programs
from tare_analysis.report.explanation.points import Costs
from tare_analysis.report.explanation.waterfall import list_bars
from tare_analysis.report.write import render, write_report
from tare_cli.main import parse_arguments
from tare_model.gains import find_gains, last_surveys, others_may_be_causes

WALL, ROOF, BOTH = "box:wall=off", "box:roof=off", "box:wall=off:roof=off"


def define(name):
    words = {"title": f"the {name}", "advice": f"remove the {name}", "how": f"`--no-{name}`", "givesUp": "<rain>"}
    return {"description": name, "values": {"on": {}, "off": {}}, "mechanism": words | {"off": "off"}}


def explained(levels, fresh=None, more=(), emulated=False, **options):
    """Return the entries of a run with those levels, and of fresh rounds with the others."""
    engines = {
        "box": {
            "kind": "container",
            "emulated": emulated,
            "parameters": {"wall": define("wall"), "roof": define("roof")},
        }
    }
    header, *samples, end = journals.run(levels, engines=engines, explain={}, in_step=True, **options)
    header["request"]["variation"]["platforms"] = ["native", "box"]
    reference = options.get("reference", "native")
    switches = [
        {"name": name, "layer": 0, "parameter": name, "variant": f"box:{name}=off"} for name in ("wall", "roof")
    ]
    variants = [{"name": name, "platform": name, "reference": reference} for name in (WALL, ROOF, BOTH)]
    survey = {"type": "survey", "case": "box", "switches": switches, "all_off": BOTH}
    entries = [header, {"type": "cases", "cases": variants}, survey, *samples]
    if fresh:
        entries += plan_fresh_rounds({"work": list(fresh)[1]}) + fresh_samples("work", fresh, **options)
    return [*entries, *more, end]


def plan_fresh_rounds(remedied):
    """`remedied` has, by benchmark, the platform that has its cause turned off."""
    benchmarks = {"native": list(remedied)} | {platform: [benchmark] for benchmark, platform in remedied.items()}
    cases = [
        {"name": f"{platform}/fresh", "platform": platform, "reference": "native/fresh", "benchmarks": names}
        for platform, names in benchmarks.items()
    ]
    remedies = [
        {"case": "box", "benchmark": benchmark, "remedied": platform, "fresh": f"{platform}/fresh"}
        | {"mechanisms": [name for name in ("wall", "roof") if name in platform]}
        for benchmark, platform in remedied.items()
    ]
    return [{"type": "cases", "cases": cases, "stop": {"rounds": 6}}, {"type": "remedies", "remedies": remedies}]


def fresh_samples(benchmark, levels, **options):
    samples = journals.run(levels, **options)[1:-1]
    return [each | {"benchmark": benchmark, "case": f"{each['case']}/fresh"} for each in samples]


ONE_CAUSE = {"native": 100, "box": 65, WALL: 98, ROOF: 65, BOTH: 98}


def sentence_of(entries):
    return journals.page(entries).findings[0].sentence


def test_the_sentences_give_the_cost_the_cause_and_the_fresh_figure():
    (finding,) = journals.page(explained(ONE_CAUSE, {"native": 100, WALL: 91}, noise=0.0005)).findings
    assert finding.sentence == (
        f"1.54{TIMES} as long on box as on native (1.54 to 1.54). The wall costs 52% of native's time (52 to 52). "
        "Ruled out: roof. Remove the wall: measured at 9.9% longer than on native (9.8 to 9.9) in 6 fresh rounds."
    )
    assert finding.remedies == ["To remove the wall: `--no-wall`. The price: <rain>."]


@pytest.mark.parametrize(("without_wall", "are_others_tried"), [((80, 110), False), ((60, 71), True)])
def test_a_suspect_that_is_not_yet_sure_counts_before_the_other_mechanisms_are_tried(without_wall, are_others_tried):
    levels = ONE_CAUSE | {WALL: lambda number: without_wall[number % 2], BOTH: 100}
    entries = explained(levels, rounds=3)
    entries[2]["others"] = [{"name": "door", "layer": 0, "parameter": "door", "variant": "box:door=off"}]
    journal = journals.read(entries).whole
    assert "cause" not in [gain.verdict for gain in find_gains(journal)]
    assert others_may_be_causes(journal, *last_surveys(journal)) == are_others_tried


def test_a_mechanism_that_is_worse_when_off_is_no_part_of_the_cost_and_lends_nothing_to_the_others():
    entries = explained(ONE_CAUSE | {ROOF: 10}, noise=0.0005)
    entries[2]["others"] = [{"name": "door", "layer": 0, "parameter": "door", "variant": "box:door=off"}]
    sentence = sentence_of(entries)
    assert "Worse when turned off: roof." in sentence and "Ruled out: roof" not in sentence
    assert "as well wins" not in sentence and "do not add up" not in sentence


def test_the_report_says_what_a_measured_mechanism_compares(tmp_path):
    entries = explained(ONE_CAUSE)
    parameters = entries[0]["manifest"]["engines"]["box"]["parameters"]
    parameters["wall"]["mechanism"]["compares"] = "Native has a wall too."
    parameters["door"] = define("door")
    parameters["door"]["mechanism"]["compares"] = "Native has a door too."
    write_report([journals.page(entries)], tmp_path)
    report = (tmp_path / "report.html").read_text()
    assert "Native has a wall too." in report and "Native has a door too." not in report


def test_causes_csv_has_the_gain_in_percent_of_the_platform(tmp_path):
    write_report([journals.page(explained(ONE_CAUSE))], tmp_path)
    wall, roof = csv.DictReader((tmp_path / "causes.csv").read_text().splitlines())
    assert ", ".join(wall) == "platform, benchmark, metric, mechanism, gain, ci_low, ci_high, verdict, remedy"
    assert float(wall["ci_low"]) < 100 * (98 / 65 - 1) < float(wall["ci_high"]) < 52
    assert (wall["verdict"], roof["verdict"]) == ("cause", "no cause") and "--no-wall" in wall["remedy"]
    assert (tmp_path / "samples.csv").read_text().count(f"{BOTH},") == 6


@pytest.mark.parametrize(("metric", "cost"), [("rate", 80), ("time", 125)])
def test_the_table_of_causes_gives_the_time_that_is_saved(metric, cost):
    levels = {"native": 100, "box": cost, WALL: 100, ROOF: cost, BOTH: 100}
    tables = journals.page(explained(levels, noise=0, metrics=[metric])).tables()
    assert next(table for table in tables if table.name.startswith("causes")).rows[0][:3] == ["wall", WALL, "-20%"]


def test_times_that_add_up_have_no_interaction():
    sentence = sentence_of(explained({"native": 1, "box": 1.8, WALL: 1.3, ROOF: 1.5, BOTH: 1}, metrics=["time"]))
    assert sentence.startswith("1.80") and "wall costs 50%" in sentence and "roof costs 30%" in sentence
    assert "add up" not in sentence and "none explains" not in sentence


def test_gains_that_do_not_add_up_and_a_remainder_are_said():
    sentence = sentence_of(explained({"native": 100, "box": 50, WALL: 60, ROOF: 60, BOTH: 90}))
    assert "do not add up: turning all off wins 22 points more" in sentence and "still 11% longer" in sentence


def test_a_cost_of_many_times_the_reference_is_given_in_its_unit():
    levels = {"native": 0.001, "box": 0.301, WALL: 0.101, ROOF: 0.3015, BOTH: 0.101}
    sentence = sentence_of(explained(levels, metrics=["time"]))
    assert sentence.startswith(f"301{TIMES} as long on box as on native (300 to 302). The wall costs 0.2 s")


def test_the_shares_of_a_rate_that_is_many_times_lower_are_factors_as_their_sum_is():
    entries = explained({"native": 301, "box": 1, WALL: 301 / 101, ROOF: 1, BOTH: 301 / 101}, noise=1e-6)
    assert f"The wall costs 200{TIMES} native's time (200{TIMES} to 200{TIMES})." in sentence_of(entries)
    drawn = journals.page(entries).findings[0].chart.text()
    assert f"+200{TIMES}" in drawn and f"301{TIMES}" in drawn and "%" not in drawn


def test_a_remedy_that_leads_to_the_reference_is_no_measurement():
    entries = explained(ONE_CAUSE, reference=WALL)
    entries[0]["request"]["variation"]["platforms"].append(WALL)
    remedy = {"case": "box", "benchmark": "work", "mechanisms": ["wall"], "remedied": WALL, "fresh": ""}
    entries.insert(-1, {"type": "remedies", "remedies": [remedy]})
    assert sentence_of(entries).endswith(f"Remove the wall, which makes it {WALL}.")


def test_a_remedy_that_has_not_been_measured_gets_no_figure():
    (finding,) = journals.page(explained(ONE_CAUSE)).findings
    assert finding.sentence.endswith("The remedy has not been measured, so it is not advised.") and not finding.remedies


def test_a_cause_that_fresh_rounds_contradict_is_neither_named_nor_advised(tmp_path):
    entries = explained(ONE_CAUSE, {"native": 100, WALL: 64, "box": 65})
    cases, plan = (next(each for each in entries[::-1] if each["type"] == kind) for kind in ("cases", "remedies"))
    cases["cases"].append({"name": "box/fresh", "platform": "box", "reference": "native/fresh"})
    plan["remedies"][0]["unremedied"] = "box/fresh"
    write_report([page := journals.page(entries)], tmp_path)
    assert "No cause is sure yet." in page.findings[0].sentence and not page.findings[0].remedies
    wall, _ = csv.DictReader((tmp_path / "causes.csv").read_text().splitlines())
    assert wall["verdict"] == "inconclusive" and wall["remedy"].startswith("None is advised")


@pytest.mark.parametrize("seed", range(20))
def test_no_cause_has_an_interval_that_holds_zero(seed):
    levels = {"native": 100, "box": 20, WALL: 60, ROOF: 20, BOTH: 60}
    (account,) = journals.page(explained(levels, noise=0.5, seed=seed)).explanation.accounts
    assert all(share.gain.low > 0 and share.points.low > 0 for share in account.causes)


def profiles(own, theirs):
    """Return four rounds of profiles of the case with all off and of native, with 1% of noise."""
    chance, entry = random.Random(1), {"type": "profile", "benchmark": "work", "explained": BOTH}
    return [
        entry | {"case": case, "round": number, "stacks": {k: v * chance.gauss(1, 0.01) for k, v in stacks.items()}}
        for number in range(1, 5)
        for case, stacks in ((BOTH, own), ("native", theirs))
    ]


UNEXPLAINED = {"native": 100, "box": 50, WALL: 50, ROOF: 50, BOTH: 50}
SAME_STACKS = {"running;app;main;parse": 1.0, "running;app;main;<sort>": 0.1}


def test_a_remainder_gets_the_functions_and_waits_that_hold_it_and_a_flame_graph(tmp_path):
    own = SAME_STACKS | {"running;app;main;<sort>": 0.8, "waiting;app;main;save;fsync": 0.3}
    write_report([page := journals.page(explained(UNEXPLAINED, more=profiles(own, SAME_STACKS)))], tmp_path)
    leads = page.explanation.accounts[0].profiles.leads
    assert [(lead.place, round(lead.more.mean, 1)) for lead in leads] == [
        ("app running in <sort>", 0.7),
        ("app waiting in fsync", 0.3),
    ]
    assert "app waiting in fsync" in page.findings[0].sentence and "<sort>" not in render([page])
    (flames,) = tmp_path.glob("figures/flame*.svg")
    assert "fsync" in flames.read_text()


def test_time_that_is_spread_over_many_system_calls_is_not_laid_to_the_kernels_entry():
    calls = {f"waiting;app;main;{name};entry_SYSCALL_64_after_hwframe;do_syscall_64;{name}": 0.2 for name in "abc"}
    page = journals.page(explained(UNEXPLAINED, more=profiles(SAME_STACKS | calls, SAME_STACKS)))
    assert [lead.place for lead in page.explanation.accounts[0].profiles.leads] == ["app waiting in main"]


def test_what_two_versions_of_different_names_both_do_is_no_lead():
    def side(program, **seconds):
        stacks = {("running", program, name): time for name, time in seconds.items()}
        stacks |= {("running", program, f"[{program}]"): 0.5, ("running", "bash"): 2}
        return {n: {stack: time + n / 1000 for stack, time in stacks.items()} for n in range(4)}

    new, old = side("new", parse=1, check=0.3), side("old", parse=1)
    pair = ProfilePair("b", "a", "command", new, match_programs(new, old), "")
    assert [lead.place for lead in pair.leads] == ["new running in check"]


def test_equal_profiles_give_no_lead():
    page = journals.page(explained(UNEXPLAINED, more=profiles(SAME_STACKS, SAME_STACKS)))
    assert page.explanation.accounts[0].profiles.leads == []


def two_remedies():
    """Return an explanation of two benchmarks, whose fresh rounds ran each on native and on its own remedy."""
    header, *entries, end = explained(ONE_CAUSE)
    header["manifest"]["benchmarks"]["other"] = header["manifest"]["benchmarks"]["work"]
    header["request"]["benchmarks"] = ["work", "other"]
    entries += [each | {"benchmark": "other"} for each in entries if each["type"] == "sample"]
    chosen = {"work": WALL, "other": ROOF}
    fresh = [each for name, platform in chosen.items() for each in fresh_samples(name, {"native": 9, platform: 9})]
    return [header, *entries, *plan_fresh_rounds(chosen), *sorted(fresh, key=lambda each: each["round"]), end]


def test_a_remedy_is_missed_only_in_the_benchmark_that_it_was_chosen_for():
    entries = two_remedies()
    assert journals.page(entries).problems == []
    lost = {"case": f"{WALL}/fresh", "benchmark": "work", "round": 2}.items()
    kept = [each for each in entries if not lost <= each.items()]
    (problem,) = journals.page(kept).problems
    assert problem.startswith(f"in the fresh rounds, no value of work on {WALL}/fresh, round 2:")


def test_no_cause_is_found_only_once_every_mechanism_is_ruled_out():
    levels = {"native": 100, "box": 65, WALL: 65, ROOF: 65, BOTH: 65}
    assert "No cause was found. Ruled out: wall, roof." in sentence_of(explained(levels))
    assert "No cause is sure yet. Not settled: wall, roof." in sentence_of(explained(levels, noise=0.2))


def test_a_variant_with_no_values_is_inconclusive_and_draws_no_step():
    page = journals.page(explained(ONE_CAUSE | {WALL: None, BOTH: None}))
    assert "Not measured: wall." in page.findings[0].sentence
    assert page.explanation.gains[0].verdict == "inconclusive" and "nan" not in render([page]).replace("provenance", "")


@pytest.mark.parametrize("metric", ["rate", "time"])
@pytest.mark.parametrize("seed", range(5))
def test_the_waterfall_leads_from_the_reference_to_the_platform(metric, seed):
    chance = random.Random(seed)
    levels = {name: chance.uniform(30, 120) for name in ONE_CAUSE}
    explanation = journals.page(explained(levels, metrics=[metric], noise=0.05)).explanation
    first, *steps, last = list_bars(explanation.results, explanation.accounts[0])
    assert [step.start for step in steps] == [first.value, *(step.value for step in steps[:-1])]
    assert steps[-1].value == pytest.approx(last.value) and last.value == pytest.approx(
        (levels["box"] / levels["native"]) ** (1 if metric == "time" else -1), rel=0.1
    )


def test_the_interval_of_points_holds_the_truth():
    runs = (journals.read(journals.run({"native": 100, "box": 65, WALL: 98}, 0.08, seed)) for seed in range(400))
    points = [Costs(results, "work", "rate").combine(["box"], [WALL]) for results in runs]
    assert 0.92 < sum(each.low < 1e4 / 65 - 1e4 / 98 < each.high for each in points) / len(points) < 0.98


def test_an_emulated_explanation_says_so_everywhere(tmp_path):
    page = journals.page(explained(ONE_CAUSE, emulated=True))
    write_report([page], tmp_path)
    files = [tmp_path / "causes.csv", *tmp_path.glob("tables/causes*"), *tmp_path.glob("figures/waterfall*.svg")]
    assert len(files) == 4 and all("Emulated" in file.read_text() for file in files)
    assert "box (emulated)" in page.findings[0].sentence


def test_an_engines_words_stay_text_and_the_page_repeats_the_explanation():
    html = render([journals.page(explained(ONE_CAUSE, {"native": 100, WALL: 91}))])
    assert "<code>--no-wall</code>" in html and "<rain>" not in html and "./tare explain s " in html


def test_a_variants_damaged_line_is_left_out_and_named():
    entries = explained(ONE_CAUSE)
    next(each for each in entries if each.get("case") == WALL)["values"]["rate"] = 0
    assert any("is damaged" in warning for warning in journals.page(entries).warnings)


def test_the_evidence_of_a_fixed_time_is_for_equal_work():
    def counts(platform, rate):
        fields = {"runs": 1, "is_timed": True, "counters": {"minor_faults": 100}, "values": {"rate": rate}}
        return {"type": "counts", "case": platform, "benchmark": "work", "uncounted": {"cycles": "none"}} | fields

    page = journals.page(explained(ONE_CAUSE, more=[counts("native", 100), counts("box", 50)]))
    block = page.sections[0].blocks[-1]
    assert block.tables[0].rows == [["Page faults, minor", "100", "200"]] and "Cycles: none." in block.text


def test_an_ordinary_report_has_a_command_for_each_slower_figure():
    engines = {name: {"kind": "container"} for name in ("box", "crate")} | {"vm": {"kind": "guest"}}
    levels = {"native": 100, "box": 65, "crate": 100, "vm": 50}
    page = journals.page(journals.run(levels, engines=engines, guest_memory=512))
    box, vm = (parse_arguments(shlex.split(command)[1:]) for command in page.explain_commands.values())
    assert (box.platforms, box.benchmarks, box.guest_memory, vm.guest_memory) == (["box"], ["work"], None, 512)
    assert "./tare explain s --platforms=box --benchmarks=work" in render([page])


@pytest.mark.parametrize("zero", range(5))
def test_a_platform_whose_value_is_zero_has_no_gain_and_ends_nothing(tmp_path, zero):
    entries = explained(ONE_CAUSE, {"native": 100, WALL: 91})
    samples = [entry for entry in entries if entry["type"] == "sample"]
    platform = list(dict.fromkeys(sample["case"].removesuffix("/fresh") for sample in samples))[zero]
    for metric in entries[0]["manifest"]["benchmarks"]["work"]["metrics"].values():
        metric["mayBeZero"] = True
    for sample in samples:
        sample["values"] = {
            name: value * (sample["case"].removesuffix("/fresh") != platform)
            for name, value in sample["values"].items()
        }
    report = journals.page(entries)
    assert not report.results.journal.damage and " nan" not in render([report])
