"""The part of the form that says what a run is to find out, of which workloads, and over which values."""

import re

from tare_cli.request import sweeps
from tare_cli.web.form import LONGEST_VALUE, Form
from tare_model.errors import UsageError, require_known
from tare_model.parameter import Format
from tare_model.sizing import LIMITS, RATE

# By its value in the form, each question in words.
QUESTIONS = {
    "run": "What it costs",
    "explain": "Why it is slower, and what to change",
    LIMITS: "The smallest CPU and memory limits that hold a target",
    RATE: "The highest rate that holds a target",
}
# A swept value may land in a line of shell, where it must stay one plain word.
PLAIN_VALUE = re.compile(r"[A-Za-z0-9][\w.+-]*", re.ASCII)


def read_question(form: Form) -> list[str]:
    """Return the command, and the flags that only it has."""
    question, text = form.text("question") or "run", form.text("target")
    with form.blame("question"):
        require_known("question", question, QUESTIONS)
    is_search, targets = question in (LIMITS, RATE), list(filter(None, map(str.strip, text.split(","))))
    if is_search != bool(targets):
        form.errors["target"] = (
            "give one, such as p99<20ms" if is_search else "only a search for limits or a rate has one"
        )
    elif len(text) > LONGEST_VALUE or not text.isprintable():
        form.errors["target"] = f"it must be one line of at most {LONGEST_VALUE} characters"
    return ["size", *(f"--target={each}" for each in targets), f"--find={question}"] if is_search else [question]


def read_workloads(form: Form) -> list[str]:
    """Two of one kind are compared as versions."""
    return [form.site.workloads[name] for name in form.read_ticked("workloads", "workload", form.site.workloads)]


def read_sweeps(form: Form) -> list[str]:
    # A space after a comma belongs to the list.
    text = re.sub(r"\s*([,=])\s*", r"\1", form.text("sweep"))
    parameters = (item for engine in form.site.target.catalog.engines.values() for item in engine.parameters.items())
    refused = {name for name, parameter in parameters if parameter.format == Format.WORDS}
    with form.blame("sweep"):
        for key, values in sweeps.read_sweeps(text.split()).items():
            if key in refused or not all(map(PLAIN_VALUE.fullmatch, values)):
                raise UsageError(f"the page cannot sweep these values of {key}. Put the sweep in a study file.")
    return [f"--sweep={each}" for each in text.split()]
