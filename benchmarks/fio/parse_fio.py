"""fio's JSON. Jobs that ran together give their total work over the longest one's time, as in fio's own summary."""

import re
from typing import Any

from tare_runner.parsers import Metrics, ParseError, clock_speed, json_objects, quote_warnings

Job = dict[str, Any]
# With unified_rw_reporting, fio prints `mixed` in place of the others or beside them.
DIRECTIONS = ("read", "write", "trim", "mixed")


def read_jobs(text: str) -> list[Job]:
    if stopped := re.search(r"^fio: terminating on signal \d+", text, re.MULTILINE):
        raise ParseError(f"fio was stopped before its end: {stopped[0]}")
    report, *later = json_objects(text)
    if later:
        raise ParseError("the output holds several runs, or one with --status-interval; give one report at a time")
    if "client_stats" in report:
        raise ParseError("this is the report of fio --client, which covers several machines; give one machine's own")
    for job in report["jobs"]:
        if job["error"]:
            raise ParseError(f"fio's job '{job['jobname']}' ended with error {job['error']}")
    return list(report["jobs"])


def stands_for_several(job: Job, direction: str) -> bool:
    """Under group_reporting, the times of an entry's jobs add up to more than its own copies account for."""
    copies = str(job.get("job options", {}).get("numjobs", 1))
    return bool(
        job.get("job_runtime", 0) > ((int(copies) if copies.isdigit() else 1) + 0.5) * job[direction]["runtime"]
    )


def require_together(jobs: list[Job], direction: str) -> None:
    """Refuse jobs that may have run in turn, since fio does not say for how long they overlapped."""
    if len({job["groupid"] for job in jobs}) > 1:
        raise ParseError(f"several groups have {direction} I/O, and may have run in turn; give one group at a time")
    is_group = any(stands_for_several(job, direction) for job in jobs)
    for option in ("wait_for", "startdelay"):
        values = {job.get("job options", {}).get(option) for job in jobs}
        waits_for_itself = option == "wait_for" and jobs[0]["jobname"] in values
        if len(values) > 1 or waits_for_itself or (is_group and values - {None, "0"}):
            raise ParseError(f"with {option}, the jobs may have run in turn and cannot be added up; give one at a time")


def add_up(parts: list[dict[str, float]], rate: str) -> float:
    if not (longest := max(part["runtime"] for part in parts)):
        raise ParseError("fio's run took under a millisecond, which is too short to time")
    return sum(part[rate] * (part["runtime"] / longest) for part in parts)


def parse(text: str) -> Metrics:
    jobs = read_jobs(text)
    metrics: Metrics = {}
    for direction in DIRECTIONS:
        if active := [job for job in jobs if job.get(direction, {}).get("io_bytes")]:
            require_together(active, direction)
            parts = [job[direction] for job in active]
            metrics |= {f"{direction}_iops": add_up(parts, "iops"), f"{direction}_bandwidth": add_up(parts, "bw")}
    if not metrics:
        raise ParseError("fio's jobs did no I/O")
    return {name: rate * clock_speed(text) for name, rate in metrics.items()}


def warnings(text: str) -> list[str]:
    found = quote_warnings("fio", r"^(?:fio|note): (?!cache invalidation)(.*)", text)
    if re.search(r"^fio: cache invalidation .* failed", text, re.MULTILINE):
        found.append("fio could not drop the page cache, so reads may have come from memory")
    parts = [job.get(direction, {}) for job in read_jobs(text) for direction in DIRECTIONS]
    if any(part.get("short_ios") or part.get("drop_ios") for part in parts):
        found.append("some of fio's requests were cut short or dropped")
    return found
