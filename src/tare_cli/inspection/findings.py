"""Puts together what an inspection prints: the suspects, the other readings, and what could not be read."""

import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tare_cli.inspection.advice import Confirmation, write_confirmation, write_remedy
from tare_cli.inspection.shares import find_share_of_looks, has_profile
from tare_cli.inspection.subject import Kind, Subject
from tare_cli.inspection.suspects import LEAST_SHARE, SYSTEM_CALL, Suspect, format_size, rank_suspects
from tare_cli.inspection.watch import Observation
from tare_model.text import printable

RESOURCES = {"cpu": "a CPU", "memory": "memory", "io": "the disk"}
OWN_KERNEL = re.compile("runsc|gvisor|kata|krun")


@dataclass(frozen=True)
class Entry:
    mechanism: str
    evidence: str
    remedy: str
    # The percentage of the time that passed in the mechanism, where that was measured.
    share: int | None


@dataclass(frozen=True)
class Findings:
    """Its fields are the keys of the JSON."""

    kind: Kind
    name: str
    pid: int
    seconds: float
    suspects: list[Entry]
    readings: list[str]
    unread: list[str]
    confirm: Confirmation | None


def describe_profile(seen: Observation) -> str:
    calls = Counter(name for stack in seen.samples for name in set(re.findall(SYSTEM_CALL.pattern, " ".join(stack))))
    shares = {name: count / len(seen.samples) for name, count in calls.most_common(3)}
    largest = ", ".join(f"{share:.0%} in {name}" for name, share in shares.items() if share >= LEAST_SHARE)
    kernel = sum(map(bool, seen.samples)) / len(seen.samples)
    return f"Of {len(seen.samples)} samples, {kernel:.0%} were in the kernel{f': {largest}' if largest else ''}."


def describe_blocking(seen: Observation, share: float) -> str:
    stacks = (" ".join(look.blocked_in) for look in seen.looks)
    calls = Counter(name for stack in stacks for name in set(re.findall(SYSTEM_CALL.pattern, stack)))
    where = f", most often in {calls.most_common(1)[0][0]}" if calls else ""
    return f"A thread waited for a disk or a lock of the kernel {share:.0%} of the time{where}."


def list_readings(subject: Subject, seen: Observation) -> Iterator[str]:
    if seen.has_ended:
        yield "It ended while it was watched."
    yield f"It used {seen.cpu_seconds / seen.seconds:.2f} CPUs."
    if seen.waiting_seconds / seen.seconds >= LEAST_SHARE:
        yield f"Its threads waited {seen.waiting_seconds:.1f} s in all for a CPU."
    if (blocked := find_share_of_looks(seen, lambda look: look.blocked_in)) >= LEAST_SHARE:
        yield describe_blocking(seen, blocked)
    if has_profile(seen):
        yield describe_profile(seen)
    for name, seconds in seen.last.pressure.items():
        if (share := (seconds - seen.first.pressure.get(name, seconds)) / seen.seconds) >= LEAST_SHARE:
            yield f"Its cgroup waited for {RESOURCES[name]} {min(share, 1):.0%} of the time."
    if seen.first.kills and seen.first.memory_limits:
        yield f"Earlier, the kernel killed {seen.first.kills} processes of its cgroup for lack of memory."
    if seen.logged_bytes and seen.written_bytes:
        yield f"It logged {format_size(min(seen.logged_bytes, seen.written_bytes))}."
    if subject.network_mode:
        yield f"Its network mode is {subject.network_mode}."


def make_entry(suspect: Suspect, kind: Kind) -> Entry:
    share = None if suspect.share is None else round(100 * suspect.share)
    return Entry(suspect.mechanism, suspect.evidence, write_remedy(suspect, kind), share)


def gather(subject: Subject, seen: Observation) -> Findings:
    suspects = rank_suspects(subject, seen)
    unread = dict(seen.unread)
    if OWN_KERNEL.search(subject.runtime):
        unread["its own processes"] = f"{subject.runtime} runs them in a kernel of its own"
    return Findings(
        subject.kind,
        subject.name,
        subject.pid,
        round(seen.seconds, 1),
        [make_entry(suspect, subject.kind) for suspect in suspects],
        list(list_readings(subject, seen)),
        [f"{what} ({why})" for what, why in unread.items()],
        write_confirmation(subject, seen, suspects) if suspects else None,
    )


def wrap(text: str, label: str = "") -> str:
    width = max(60, min(120, shutil.get_terminal_size().columns))
    indent = " " * len(label)
    return textwrap.fill(
        text, width, initial_indent=label, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def write_text(findings: Findings) -> str:
    count = len(findings.suspects)
    verdict = f"{count or 'no'} suspect{'s' if count > 1 else ''}{' in what could be read' if findings.unread else ''}"
    parts = [f"{findings.name} ({findings.kind}, PID {findings.pid}), watched for {findings.seconds:g} s: {verdict}."]
    for rank, entry in enumerate(findings.suspects, 1):
        share = f", {entry.share}% of the time" if entry.share else ""
        parts.append(f"{rank}. {entry.mechanism}{share}\n{wrap(entry.evidence, '   ')}\n{wrap(entry.remedy, '   ')}")
    parts.append(wrap(" ".join(findings.readings)))
    if findings.unread:
        parts.append(wrap(f"Tare could not read {'; '.join(findings.unread)}."))
    if confirm := findings.confirm:
        advice = " ".join(["To confirm, measure a copy of it with the command below.", *confirm.needs])
        parts.append(f"{wrap(advice)}\n  {confirm.command}")
    # The container chooses the names of its folders.
    return printable("\n\n".join(parts))
