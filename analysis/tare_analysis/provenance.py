"""How a run and its platforms were set up, how two runs differ in that, and the command that repeats a run."""

import shlex
from collections.abc import Sequence

from tare_analysis.results import Results
from tare_model.entries import Launch, Sample
from tare_model.journal import Header, Journal
from tare_model.machine import Privilege
from tare_model.request import Request
from tare_model.settings import arguments_to_repeat
from tare_model.setup import Item, Setup, Topic, compare_setups, describe_setup, make_items

# A report may be moved, so its commands have this in place of its folder.
THIS_FOLDER = "THIS-FOLDER"
STUDY_FILE = "repeat.toml"
# It separates the values of a fact that changed during the run.
SEPARATOR = " | "
# By the name of a fact, its value in each case.
Facts = dict[str, dict[str, str]]


def collect_facts(journal: Journal) -> Facts:
    """Return what the launches and the tools said of their surroundings."""
    values: dict[str, dict[str, set[str]]] = {}
    payload = journal.header.manifest.payload
    for entry in journal.entries:
        if isinstance(entry, Launch):
            facts = entry.facts
        elif isinstance(entry, Sample):
            facts = {f"{entry.benchmark} {name}": str(value) for name, value in entry.details.items()}
        else:
            continue
        for name, value in facts.items():
            # Another payload is one difference, and not one more for each platform's PATH.
            text = value.replace(f"{payload}/", "$payload/") if payload else value
            values.setdefault(name, {}).setdefault(entry.case, set()).add(text)
    return {
        name: {case: SEPARATOR.join(sorted(texts)) for case, texts in by_case.items()}
        for name, by_case in values.items()
    }


def collect_steady_facts(run: Results) -> Facts:
    """Leave out what changes from round to round in the first case, such as a count of loops."""
    first = next(iter(run.cases))
    return {name: row for name, row in collect_facts(run.journal).items() if SEPARATOR not in row.get(first, "")}


def describe_run(results: Results) -> dict[str, str]:
    return {"host": results.host} | {name: item.value for name, item in describe_setup(results.journal).items()}


def describe_with_facts(run: Results) -> Setup:
    """Return the run's set-up, with what was seen from inside its platforms."""
    facts, missing = collect_steady_facts(run), run.journal.missing_mechanisms
    setup = make_items(Topic.INCIDENTAL, {"host": run.host}) | describe_setup(run.journal)
    for name, row in facts.items():
        for case, value in row.items():
            topic = Topic.KERNEL if name == "kernel" and value != run.header.machine.kernel else Topic.INCIDENTAL
            setup[f"{name} in {case}"] = Item(topic, value, case)
    # A launch that does not tell of its cgroup did not look for what it lacks.
    for case in dict.fromkeys(launch.case for launch in run.journal.select(Launch) if "own_cgroup" in launch.facts):
        setup[f"what {case} ran without"] = Item(Topic.ENGINE, ", ".join(missing.get(case, ["nothing"])), case)
    lists = {"platforms": sorted(run.cases), "benchmarks": sorted(run.request.benchmarks), "reference": run.references}
    return setup | make_items(Topic.INCIDENTAL, {name: ", ".join(items) for name, items in lists.items()})


def list_differences(runs: Sequence[Results], leave_out: Topic | None = None) -> list[list[str]]:
    """Return a row for each thing that is not the same in all runs: its name, and its value in each."""
    differences = compare_setups(list(map(describe_with_facts, runs)))
    return [[each.name, *each.values] for each in differences if each.topic != leave_out]


def list_workload_changes(old: Results, new: Results) -> list[str]:
    """Return the parts of the user's own workload that differ. Tare's benchmarks and imported tables have none."""
    both = old.request.workload and new.request.workload
    changes = compare_setups([describe_setup(run.journal) for run in (old, new)]) if both else []
    names = (change.name.partition("'s ")[2] for change in changes if change.topic == Topic.WORKLOAD)
    return list(dict.fromkeys(name.removesuffix(" (digest)") for name in names))


def study_argument(request: Request) -> str:
    """Return how a command names the run's study. A study file has its copy in the result folder."""
    return f"{THIS_FOLDER}/{STUDY_FILE}" if request.study_file else request.study


def format_command(header: Header, arguments: Sequence[str]) -> str:
    needs_sudo = header.machine.privilege == Privilege.ROOT and not header.request.machines.ssh
    return shlex.join([*(["sudo"] if needs_sudo else []), "./tare", *arguments])


def command_to_repeat(header: Header) -> str:
    if header.imported:
        return shlex.join(["tare", "import", header.imported.file, *header.imported.options, "--out", "DIR"])
    request, scratch = header.request, header.scratch
    if header.machine.emulated and request.scale == "smoke":
        # These were the emulated machine's own, and not the user's choice.
        request, scratch = request.with_options(guest_memory=None), ""
    command = "explain" if request.explain or request.tries_remedies else "size" if request.sizing else "run"
    words = [command, study_argument(request), *arguments_to_repeat(request)]
    if scratch:
        words.append(f"--scratch={scratch}")
    if request.sizing:
        words += [*(f"--target={goal.text}" for goal in request.sizing.goals), f"--find={request.sizing.find}"]
    if request.explain and request.explain.mechanisms:
        words.append(f"--mechanisms={','.join(request.explain.mechanisms)}")
    return format_command(header, words)
