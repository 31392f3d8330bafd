"""Decides from an observation which mechanisms may slow the subject, and ranks them."""

import mmap
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tare_cli.inspection.layer import find_main_folder
from tare_cli.inspection.shares import Functions, find_activity, find_share, find_share_of_looks, has_profile
from tare_cli.inspection.subject import Subject
from tare_cli.inspection.watch import Observation

# A mechanism is a suspect from this share of the time on. A quota stops every thread at once, so less of it matters.
LEAST_SHARE, LEAST_THROTTLED = 0.05, 0.02
NEARLY_FULL = 0.9
# Where no share is measured, these rates, for each second, make a suspect. Each costs some percent of a CPU.
MANY_FILES, MANY_COPIES, MANY_PACKETS, MANY_REFAULTS = 100, 20, 10_000, 256
MUCH_LOGGING, MUCH_STORING = 200_000, 5_000_000
USUAL_LIMIT_OF_FILES = 1024

COPYING_UP = Functions(r"ovl_(maybe_|do_)?copy_up.*")
CHANGING_LAYER = Functions(
    r"ovl_(create.*|mkdir|mknod|(sym|un)?link|rmdir|do_remove|rename|setattr|write_iter|splice_write|fallocate|fsync)",
    but=COPYING_UP.pattern,
)
PRINTING = Functions(r"(\w+_)?(pipe|tty)_write")
FORWARDING = Functions(r"(veth|br|nf|nft|ipt|tun)_.*")
FILTERS = {
    "seccomp": ("the seccomp filter", Functions(r"__secure_computing|__seccomp_filter")),
    "apparmor": ("AppArmor's checks", Functions(r"(apparmor|aa)_.*")),
}
# Which of a call's wrappers has a frame of its own depends on the compiler.
SYSTEM_CALL = Functions(r"__(?:x64|ia32|arm64|se|do)_sys_(\w+)")
CLOSING_NOTHING = Functions(r"__\w+_sys_close", but=r"filp_(close|flush)|_*fput.*")
CLOSING_A_FILE = Functions(CLOSING_NOTHING.but)


@dataclass(frozen=True)
class Suspect:
    mechanism: str
    evidence: str
    # Of the watched time, how much passed in it. Turning it off wins less, since the work itself remains.
    share: float | None = None
    # Whether work is failing, or about to.
    is_exhausted: bool = False
    # What the remedy needs to say: a folder, or a better limit.
    detail: str = ""


def format_size(size: float) -> str:
    power = min(max(int(size).bit_length() - 1, 0) // 10, 3)
    number = size / 1024**power
    return f"{number:.{0 if number >= 10 else 1}f} {('bytes', 'KiB', 'MiB', 'GiB')[power]}".replace(".0 ", " ")


def name_limit(what: str, level: int) -> str:
    return f"the {what} of a cgroup around it" if level else f"its {what}"


def check_quotas(_: Subject, seen: Observation) -> Iterator[Suspect]:
    for level, quota in seen.last.quotas.items():
        before = seen.first.quotas.get(level, quota)
        stops, periods = quota.throttled_periods - before.throttled_periods, quota.periods - before.periods
        stopped = min(quota.throttled_seconds - before.throttled_seconds, stops * quota.period_seconds, seen.seconds)
        if stopped / seen.seconds >= LEAST_THROTTLED and seen.cpu_seconds:
            threads = max(look.running for look in seen.looks)
            crowd = f" Up to {threads} threads were ready to run at once." if threads > max(quota.cpus, 1) else ""
            limit = name_limit(f"quota of {quota.cpus:g} CPUs", level)
            evidence = f"It was stopped by {limit} in {stops} of {periods} periods, for up to {stopped:.1f} s.{crowd}"
            yield Suspect("cpus", evidence, stopped / seen.seconds)


def check_cpuset(subject: Subject, seen: Observation) -> Iterator[Suspect]:
    wanted, cpus = (seen.cpu_seconds + seen.waiting_seconds) / seen.seconds, len(seen.allowed_cpus)
    is_crowded = wanted > 1.2 * cpus or max(seen.idle_elsewhere, default=0) > seen.seconds / 2
    # Time under a quota counts as waiting too.
    is_waiting = seen.waiting_seconds / seen.seconds >= 2 * LEAST_SHARE and not any(check_quotas(subject, seen))
    if seen.idle_elsewhere and is_crowded and is_waiting:
        evidence = (
            f"It may use {cpus} of the {cpus + len(seen.idle_elsewhere)} CPUs, "
            f"and its threads waited {seen.waiting_seconds:.1f} s in all for one."
        )
        yield Suspect("cpuset", evidence, seen.waiting_seconds / seen.seconds / max(wanted, 1))


def check_memory(_: Subject, seen: Observation) -> Iterator[Suspect]:
    kills, refaults = seen.last.kills - seen.first.kills, seen.last.refaults - seen.first.refaults
    waited = seen.last.pressure.get("memory", 0) - seen.first.pressure.get("memory", 0)
    share = waited / seen.seconds if "memory" in seen.last.pressure else None
    # A limit is also reached by a cache of files that are never read again, which does no harm.
    suffers = kills or refaults / seen.seconds >= MANY_REFAULTS or (share or 0) >= LEAST_SHARE
    for level, limit in seen.last.memory_limits.items():
        if suffers and (hits := limit.hits - seen.first.memory_limits.get(level, limit).hits) > 0:
            evidence = f"It reached {name_limit(f'limit of {format_size(limit.size)}', level)} {hits:,} times."
            evidence += f" The kernel killed {kills} of its processes." if kills else ""
            evidence += f" It had to read {format_size(refaults * mmap.PAGESIZE)} again." if refaults > 0 else ""
            yield Suspect("memory", evidence, share, is_exhausted=kills > 0)


def check_layer(_: Subject, seen: Observation) -> Iterator[Suspect]:
    copying, changing = find_share(seen, COPYING_UP), find_share(seen, CHANGING_LAYER)
    copied, written, copies_much, writes_much, least = "", "", False, False, ""
    if changes := seen.changes:
        least = "" if changes.is_complete else "at least "
        copied = find_main_folder(changes.copied) if changes.copied else ""
        written = find_main_folder(changes.written + changes.folders) if changes.written or changes.folders else ""
        # A scan that gave up has counted only the last changes.
        seconds = seen.seconds if changes.is_complete else min(seen.seconds, 2)
        copies_much = max(changes.copied.total() / MANY_COPIES, changes.copied_bytes / MUCH_STORING) >= seconds
        stored = min(changes.written_bytes, seen.stored_bytes)
        writes_much = max(changes.written.total() / MANY_FILES, stored / MUCH_STORING) >= seconds
    if copies_much or (copying or 0) >= LEAST_SHARE:
        evidence = "It changes files of its image, which the overlay must first copy."
        if changes and copied:
            size = format_size(changes.copied_bytes)
            evidence += f" It copied {least}{changes.copied.total():,} files of {size} in all, mostly in {copied}."
        yield Suspect("copy-up", evidence, copying, detail=copied)
    if writes_much or (changing or 0) >= LEAST_SHARE:
        evidence = f"It writes to the overlay layer{f', mostly in {written}' if written else ''}."
        if changes and changes.written:
            evidence += f" Of the files that are there now, it changed {least}{changes.written.total():,}."
        yield Suspect("storage", evidence, changing, detail=written)


def check_log(subject: Subject, seen: Observation) -> Iterator[Suspect]:
    blocked = find_share_of_looks(seen, lambda look: look.waits_for_output)
    # One monitor serves a whole pod, so it may have taken more than this container wrote.
    logged = min(seen.logged_bytes, seen.written_bytes)
    if subject.log_driver != "none" and (logged / seen.seconds >= MUCH_LOGGING or blocked >= LEAST_SHARE):
        driver = f"the log driver {subject.log_driver}" if subject.log_driver else "its log"
        sentences = [f"It printed {format_size(logged / seen.seconds)} a second to {driver}."] if logged else []
        sentences += [f"It waited for the reader of its output in {blocked:.0%} of the looks."] if blocked else []
        printing = (find_share(seen, PRINTING) or 0) * logged / max(seen.written_bytes, 1)
        yield Suspect("log", " ".join(sentences), min(blocked + printing, 1) or None)


def check_files(_: Subject, seen: Observation) -> Iterator[Suspect]:
    if not (files := seen.open_files):
        return
    if files.share >= NEARLY_FULL:
        evidence = f"One of its processes has {files.used:,} files open, and its limit is {files.limit:,}."
        yield Suspect("nofile", evidence, is_exhausted=True, detail=str(4 * files.limit))
    elif files.limit > USUAL_LIMIT_OF_FILES and has_profile(seen):
        empty, real, calls = (each.count(seen.samples) for each in (CLOSING_NOTHING, CLOSING_A_FILE, SYSTEM_CALL))
        # Such a call does next to nothing. Its cost is the way into the kernel and back, which no function shows.
        share = find_activity(seen) * sum(map(bool, seen.samples)) / len(seen.samples) * empty / max(calls, 1)
        if empty >= 5 + 4 * real and share >= LEAST_SHARE:
            evidence = f"It closes descriptors that are not open, as does a loop up to its limit of {files.limit:,}."
            yield Suspect("nofile", evidence, share, detail=str(USUAL_LIMIT_OF_FILES))


def check_shared_memory(_: Subject, seen: Observation) -> Iterator[Suspect]:
    if (space := seen.shared_memory) and space.share >= NEARLY_FULL:
        evidence = f"Its /dev/shm held {format_size(space.used)} of {format_size(space.limit)}."
        yield Suspect("shm", evidence, is_exhausted=True, detail=str(max(4 * space.limit >> 20, 1)))


def check_network(subject: Subject, seen: Observation) -> Iterator[Suspect]:
    rate, share = seen.packets / seen.seconds, find_share(seen, FORWARDING)
    if rate >= MANY_PACKETS or (rate >= MANY_PACKETS / 10 and (share or 0) >= LEAST_SHARE):
        mode = f" ({subject.network_mode})" if subject.network_mode else ""
        yield Suspect("network", f"Its own network{mode} carried {rate:,.0f} packets a second.", share)


def check_filters(_: Subject, seen: Observation) -> Iterator[Suspect]:
    for mechanism, (title, functions) in FILTERS.items():
        if (share := find_share(seen, functions) or 0) >= LEAST_SHARE:
            evidence = f"{functions.count(seen.samples)} of {len(seen.samples)} samples of its profile were in {title}."
            yield Suspect(mechanism, evidence, share)


CHECKS: list[Callable[[Subject, Observation], Iterator[Suspect]]] = [
    *(check_quotas, check_cpuset, check_memory, check_layer, check_log),
    *(check_files, check_shared_memory, check_network, check_filters),
]


def rank_suspects(subject: Subject, seen: Observation) -> list[Suspect]:
    """Return first what makes work fail, then the rest by their shares, and last those with no share."""
    suspects = (suspect for check in CHECKS for suspect in check(subject, seen))
    return sorted(suspects, key=lambda suspect: (not suspect.is_exhausted, -(suspect.share or 0)))
