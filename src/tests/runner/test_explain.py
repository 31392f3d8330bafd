"""The stages of an explanation, on a machine whose costs are known."""

import random

import pytest

import fake_machine
from fake_machine import OWN, Hang, World, make_request, run
from tare_model.entries import Sample
from tare_model.explain_entries import Counts, Explain, Remedies, Survey
from tare_model.gains import find_gains, last_remedies

WORDS = {"title": "it", "advice": "do", "how": "so", "givesUp": "that"}


def switch(off="off", **more):
    return {"description": "A switch", "values": {"on": {}, "off": {}}, "mechanism": WORDS | {"off": off} | more}


PARAMETERS = {
    "wall": switch(),
    "roof": switch(carries=["limit"]),
    "moat": switch(facts={"moat": "wet"}),
    "gate": switch(automatic=True),
    "limit": {"description": "A limit", "pattern": "[1-9]", "requires": [{"need": "device"}], "mechanism": WORDS},
}


@pytest.fixture(autouse=True)
def engines(monkeypatch):
    turbo = switch("on", mayFail=True) | {"values": {"on": {"setup": ["turbo"]}, "off": {}}}
    guest = {"kind": "guest", "run": ["guest"], "enter": ["$setup"], "parameters": {"turbo": turbo, "wall": switch()}}
    monkeypatch.setitem(fake_machine.ENGINES, "box", {"kind": "container", "run": ["box"], "parameters": PARAMETERS})
    monkeypatch.setitem(fake_machine.ENGINES, "guest", guest)
    monkeypatch.setitem(fake_machine.ENGINES, "turbo", {"kind": "container"})


def world_with(**costs):
    """Each mechanism adds its cost to a second of work, unless the platform's name turns it off."""
    chance = random.Random(1)

    def tool(platform, _):
        added = sum(cost for name, cost in costs.items() if "box" in platform and f"{name}=off" not in platform)
        return (1 + added) * chance.lognormvariate(0, 0.002)

    return World(tool=tool)


def explain(folder, world, platform="box", mechanisms=(), **changes):
    request = make_request(platforms=["native", platform], rounds=5, explain=Explain(list(mechanisms)), **changes)
    request = request.with_options(in_step=True)
    return run(folder, world, request)


def samples_of(journal, series):
    return list(journal.of_series(journal.series[series]).select(Sample))


def verdicts(journal):
    return {gain.switch.name: gain.verdict for gain in find_gains(journal)}


def test_the_cause_is_found_and_its_remedy_gets_rounds_of_its_own(tmp_path):
    journal = explain(tmp_path, world_with(wall=0.5))
    assert verdicts(journal) == {"wall": "cause", "roof": "no cause"}
    assert find_gains(journal)[0].percent == pytest.approx(50, abs=1)
    fresh = samples_of(journal, 1)
    assert sorted(sample.case for sample in fresh) == sorted(["box/fresh", "box:wall=off/fresh", "native/fresh"] * 5)
    main = samples_of(journal, 0)
    assert len({sample.raw for sample in main + fresh}) == 25 + 15


def test_two_causes_are_remedied_together(tmp_path):
    (remedy,) = last_remedies(explain(tmp_path, world_with(wall=0.5, roof=0.2))).remedies
    assert (remedy.mechanisms, remedy.remedied) == (["roof", "wall"], "box:roof=off:wall=off")


def test_of_two_switches_for_one_cost_the_remedy_takes_the_cheaper(tmp_path, monkeypatch):
    parameters = {"seccomp": switch(), "storage": switch()}
    monkeypatch.setitem(fake_machine.ENGINES, "box", {"kind": "container", "run": ["box"], "parameters": parameters})
    chance, seconds = random.Random(1), {"box": 3, "box:storage=off": 1.3}
    journal = explain(tmp_path, World(tool=lambda name, _: seconds.get(name, 1) * chance.lognormvariate(0, 0.002)))
    assert verdicts(journal) == {"seccomp": "cause", "storage": "cause"}
    assert last_remedies(journal).remedies[0].mechanisms == ["storage"]


@pytest.mark.parametrize(("alone", "remedied"), [(1.01, ["nofile"]), (2, ["nofile", "seccomp"])])
def test_a_dearer_switch_is_advised_only_if_the_cheaper_leaves_it_a_gain(tmp_path, monkeypatch, alone, remedied):
    parameters = {"seccomp": switch(), "nofile": switch()}
    monkeypatch.setitem(fake_machine.ENGINES, "box", {"kind": "container", "run": ["box"], "parameters": parameters})
    chance, seconds = random.Random(1), {"box": 20, "box:seccomp=off": 19, "box:nofile=off": alone}
    journal = explain(tmp_path, World(tool=lambda name, _: seconds.get(name, 1) * chance.lognormvariate(0, 0.002)))
    assert verdicts(journal) == {"seccomp": "cause", "nofile": "cause"}
    assert last_remedies(journal).remedies[0].mechanisms == remedied


def test_with_no_cause_there_are_no_fresh_rounds(tmp_path):
    journal = explain(tmp_path, world_with())
    assert set(verdicts(journal).values()) == {"no cause"} and not samples_of(journal, 1)


def test_a_mechanism_is_turned_off_only_where_the_facts_show_it(tmp_path):
    assert next(explain(tmp_path / "dry", world_with()).select(Survey)).unused == ["moat", "gate"]
    world = world_with(moat=1)
    world.facts["box"] = "moat=wet\n"
    assert verdicts(explain(tmp_path / "wet", world))["moat"] == "cause"


def test_a_mechanism_that_the_machine_cannot_give_is_left_with_that_cause(tmp_path, monkeypatch):
    parameters = {"moat": switch(facts={"moat": "wet"}, lacking="there is no water")}
    monkeypatch.setitem(fake_machine.ENGINES, "box", {"kind": "container", "run": ["box"], "parameters": parameters})
    (survey,) = explain(tmp_path, world_with()).select(Survey)
    assert (survey.stuck, survey.unused, survey.switches) == ({"moat": "there is no water"}, [], [])


def test_what_the_engine_turns_off_by_itself_is_measured_once_it_is_set(tmp_path):
    assert verdicts(explain(tmp_path, world_with(gate=1), "box:gate=on"))["gate"] == "cause"


def test_a_limit_is_taken_away_and_what_carries_it_is_left_alone(tmp_path):
    (survey,) = explain(tmp_path, world_with(), "box:limit=3").select(Survey)
    assert {each.name: each.variant for each in survey.switches} == {"wall": "box:limit=3:wall=off", "limit": "box"}
    assert (survey.stuck, survey.all_off) == ({"roof": "the setting limit needs it"}, "box:wall=off")


def test_a_stack_also_measures_its_outer_layer_and_leaves_out_what_cannot_start(tmp_path):
    world = world_with()
    world.starts = lambda engine: engine != "turbo"
    journal = explain(tmp_path, world, "guest+box")
    (survey,) = journal.select(Survey)
    assert "no such device" in survey.stuck["turbo"]
    assert survey.all_off == "guest:wall=off+box:wall=off:roof=off"
    assert list(verdicts(journal)) == ["1.wall", "2.wall", "roof"]
    assert "guest" in {sample.case for sample in samples_of(journal, 0)}


def test_a_variant_that_hangs_in_its_trial_start_is_soon_given_up(tmp_path):
    def starts(engine):
        if engine == "turbo":
            raise Hang
        return True

    world = world_with()
    world.starts = starts
    (survey,) = explain(tmp_path, world, "guest+box").select(Survey)
    assert "no end after 30 s" in survey.stuck["turbo"]


def test_only_the_chosen_mechanisms_are_turned_off(tmp_path):
    assert verdicts(explain(tmp_path, world_with(wall=1), mechanisms=["roof"])) == {"roof": "no cause"}


def test_a_variant_that_hangs_once_is_not_ruled_out(tmp_path):
    world = world_with()
    working, hangs = world.tool, iter([True])

    def tool(platform, benchmark):
        if platform == "box:roof=off" and next(hangs, False):
            raise Hang
        return working(platform, benchmark)

    world.tool = tool
    assert verdicts(explain(tmp_path, world)) == {"wall": "no cause", "roof": "inconclusive"}


def test_every_further_round_of_a_budget_has_every_variant(tmp_path):
    chance = random.Random(2)
    journal = explain(tmp_path, World(tool=lambda *_: chance.lognormvariate(0, 0.1)), schedule="slices", budget=60)
    samples = samples_of(journal, 0)
    rounds = max(sample.round for sample in samples)
    assert rounds > 5 and len(samples) == 5 * rounds


def test_a_command_gets_a_quarter_of_the_turns_of_an_ordinary_run(tmp_path):
    own = OWN | {"slices": {"seconds": 2, "turns": 50, "fixed": "unknown"}}
    for turns, asked in [(20, None), (5, Explain())]:
        request = make_request(schedule="slices", explain=asked, in_step=bool(asked))
        journal = run(tmp_path / str(turns), World(lambda *_: 0.1), request, work=own)
        assert {sample.slices for sample in journal.select(Sample)} == {turns}


@pytest.mark.parametrize("stop_at", [0, 7, 25, 28, 35])
def test_a_resumed_explanation_measures_each_value_once(tmp_path, stop_at):
    world = world_with(wall=0.5)
    working, calls = world.tool, iter(range(1000))

    def tool(platform, benchmark):
        if next(calls) == stop_at:
            raise KeyboardInterrupt
        return working(platform, benchmark)

    world.tool = tool
    with pytest.raises(KeyboardInterrupt):
        explain(tmp_path, world)
    journal = explain(tmp_path, world)
    counted = [len(samples_of(journal, series.number)) for series in journal.series]
    assert counted == [25, 15]
    assert [len(list(journal.select(kind))) for kind in (Survey, Remedies, Counts)] == [1, 1, 3]


def test_counting_comes_after_every_timed_value_and_names_what_it_lacks(tmp_path):
    journal = explain(tmp_path, world_with(wall=0.5))
    counts = journal.entries[-3:]
    assert [each.case for each in counts] == ["native", "box", "box:wall=off"]
    assert {each.uncounted["system_calls"] for each in counts} == {"this installation has no counter"}
