"""All that the first release offered through Nix is still there. More may be.

The files in release-1/ were captured from that release, or written for it. CHANGELOG.md names each change.
checks/static/test_released_interface.py has the part that needs no Nix.
"""

import functools
import json
import re
import shutil
from pathlib import Path

import pytest

from harness import CHECKOUT, call, copy_checkout, journal, needs_root, table, tare

RELEASE = Path(__file__).with_name("release-1")
STUDY_FILES = CHECKOUT / "checks/static/release-1"


def released(name):
    return json.loads((RELEASE / name).read_text())


def differences(old, new, place=""):
    """List where `new` lacks or changes a value of `old`. Further keys in `new` are no difference."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [f"{place} was {old!r}, and is {new!r}"]
    gone = [f"{place}/{key} is gone" for key in old if key not in new]
    return gone + [line for key in old if key in new for line in differences(old[key], new[key], f"{place}/{key}")]


def users_flake(name, folder):
    """Return a copy of the fixture whose input is this checkout."""
    flake = shutil.copytree(RELEASE / name, folder / name)
    text = (flake / "flake.nix").read_text()
    (flake / "flake.nix").write_text(text.replace("flake:tare", f"path:{copy_checkout(folder / 'tare')}"))
    return flake


@pytest.mark.parametrize("system", ["x86_64-linux", "aarch64-linux"])
def test_the_flake_has_every_output(system):
    expression = f'import {RELEASE.with_name("flake_outputs.nix")} (builtins.getFlake "{CHECKOUT}") "{system}"'
    outputs = json.loads(tare("nix", "eval", "--json", "--impure", "--expr", expression).stdout)
    expected = released("outputs.json")
    assert [f"{group}.{name}" for group in expected for name in expected[group] if name not in outputs[group]] == []


def test_list_has_every_name_and_field():
    listed, expected = json.loads(tare("list", "--json").stdout), released("list.json")
    assert list(listed)[:4] == list(expected["names"])
    for group, names in expected["names"].items():
        for name in names:
            assert listed[group][name].keys() >= set(expected["fields"][group]), name


def test_doctor_has_every_key():
    report, expected = json.loads(tare("doctor", "--json").stdout), released("doctor.json")
    for group, keys in expected["keys"].items():
        assert report[group].keys() >= set(keys), group
    for group, fields in expected["fields"].items():
        assert all(entry.keys() >= set(fields) for entry in report[group].values()), group
    assert {entry["runs"] for entry in report["platforms"].values()} <= {"yes", "no", "untried"}


def test_a_study_file_with_every_key_is_planned():
    plan = tare("run", STUDY_FILES / "study.toml", "--dry-run").stdout
    assert "dhrystone" in plan and "native:control" in plan and "rounds: 3" in plan


def test_a_flake_made_from_the_template_runs(tmp_path):
    flake = users_flake("template", tmp_path)
    arguments = ["run", "mine", "--platforms=native", "--scale=smoke", "--rounds=1", "--out", tmp_path / "out"]
    call(CHECKOUT / "tare", "nix", "run", ".", "--", *arguments, cwd=flake)
    (sample,) = table(tmp_path / "out/samples.csv")
    assert (sample["benchmark"], sample["metric"]) == ("syscalls", "calls") and float(sample["value"]) > 0
    image = call(CHECKOUT / "tare", "nix", "eval", "--raw", ".#image-board.for.mine.drvPath", cwd=flake).stdout
    assert image.endswith(".drv")


@pytest.fixture(scope="module")
def users_tare(tmp_path_factory):
    """The command of a flake whose definitions use every field."""
    flake = users_flake("definitions", tmp_path_factory.mktemp("definitions"))
    return functools.partial(call, CHECKOUT / "tare", "nix", "run", ".", "--", cwd=flake)


def test_definitions_with_every_field_are_listed_as_they_were(users_tare):
    assert differences(released("definitions.json"), json.loads(users_tare("list", "--json").stdout)) == []


@pytest.mark.parametrize(
    ("platform", "message"),
    [
        ("old-partition", "--partition"),
        ("old-cluster", "--kubeconfig"),
        ("old-container@2", "cannot reach each other"),
        ("old-container+old-defaults", "cannot be stacked"),
        ("old-emulated+old-probed", "cannot boot from the disk"),
        ("old-emulated+old-partition", "must be outermost"),
        ("old-emulated+old-cluster", "must be outermost"),
    ],
)
def test_an_engines_fields_still_decide_what_is_refused(users_tare, platform, message):
    assert message in users_tare("run", "every-field", f"--platforms={platform}", "--dry-run", status=2).stderr


@needs_root
def test_a_benchmarks_and_an_engines_fields_still_decide_what_runs(users_tare, tmp_path, scratch):
    benchmarks = ["old-local", "old-demanding", "old-network", "old-outside"]
    options = ["--benchmarks", ",".join(benchmarks), "--rounds=1", "--scratch", scratch]
    users_tare("run", "every-field", *options, "--out", tmp_path)
    values = {
        (row["platform"], row["benchmark"], row["metric"], row["value"]) for row in table(tmp_path / "samples.csv")
    }
    assert values == {
        (platform, name, "score", "7.0") for platform in ("native", "old-container") for name in benchmarks
    }
    for sample in journal(tmp_path, "sample"):
        assert (sample["details"], sample["distributions"]) == ({"printed": "7"}, {"score": [[7, 1]]})


@needs_root
def test_an_engines_fields_still_decide_what_is_skipped(users_tare, tmp_path):
    causes = {
        "old-unsupported": "it was made for another kind of host",
        "old-unavailable": "installation has no|NixOS",
        "old-managed": "virtual machine|--vm",
        "old-apart": "not booted under",
        "old-probed": "test guest.*no such hypervisor",
        "old-kept": "the keeper ran",
    }
    # With --platforms, the one that lacks --vm would be refused and not skipped.
    (tmp_path / "mine.toml").write_text(f'based_on = "every-field"\nplatforms = {json.dumps(list(causes))}\n')
    options = ["--rounds=1", "--out", tmp_path / "out"]
    users_tare("run", tmp_path / "mine.toml", *options, env={"XDG_STATE_HOME": str(tmp_path)})
    problems = {row["platform"]: row for row in table(tmp_path / "out/problems.csv")}
    assert problems.keys() == causes.keys()
    for platform, cause in causes.items():
        problem = problems[platform]
        assert problem["status"] == "skipped" and re.search(cause, problem["cause"] + problem["remedy"]), problem


def test_a_users_definition_keeps_a_name_that_tare_has_gained_since(tmp_path):
    (tmp_path / "benchmarks").mkdir()
    shutil.copytree(CHECKOUT / "benchmarks/ping", tmp_path / "benchmarks/redis")
    definition = tmp_path / "benchmarks/redis/default.nix"
    definition.write_text(definition.read_text().replace("  ping = {", "  redis = {"))
    lab = f'(import {CHECKOUT}/nix/lib).mkLab {{ system = "x86_64-linux"; roots = [ {tmp_path} ]; }}'
    expression = f"builtins.mapAttrs (_: each: each.description) ({lab}).hosts.x86.benchmarks"
    described = json.loads(tare("nix", "eval", "--json", "--impure", "--expr", expression).stdout)
    assert described["redis"] == described["ping"] and "redis-startup" not in described


@pytest.mark.parametrize(
    ("fields", "advice"),
    [("guest = true;", 'Write `kind = "guest";`'), ('kind = "guest"; needsRoot = true;', "Write `requires = [{ need")],
)
def test_an_engine_with_flags_is_told_what_to_write_instead(fields, advice):
    others = 'description = ""; tools = { }; enter = [ ]; run = [ ]; state = ""; seconds = 1; remedy = "";'
    expression = f'(import {CHECKOUT}/nix/lib/validate.nix).engine "old" {{ {others} {fields} }}'
    assert advice in tare("nix", "eval", "--json", "--impure", "--expr", expression, status=1).stderr
