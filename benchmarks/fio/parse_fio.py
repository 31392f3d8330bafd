"""fio's JSON. Jobs that ran together are added up."""

from tare_runner.parsers import Metrics, ParseError, clock_speed, json_object


def parse(text: str) -> Metrics:
    jobs = json_object(text)["jobs"]
    for job in jobs:
        if job["error"]:
            raise ParseError(f"fio's job '{job['jobname']}' ended with error {job['error']}")
    metrics = {}
    for direction in ("read", "write"):
        active = [job for job in jobs if job[direction]["io_bytes"]]
        if len({job["groupid"] for job in active}) > 1:
            raise ParseError(
                f"several groups of jobs {direction}, which may have run in turn; give one group at a time"
            )
        if active:
            metrics[f"{direction}_iops"] = sum(job[direction]["iops"] for job in active)
            metrics[f"{direction}_bandwidth"] = sum(job[direction]["bw"] for job in active)
    return {name: rate * clock_speed(text) for name, rate in metrics.items()}
