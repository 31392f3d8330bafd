"""What the cluster says of some pods, as it announces each change."""

import time
from collections import defaultdict
from typing import Any

from cluster import Refused
from watch import Events

PENDING_LIMIT, UNSCHEDULABLE_LIMIT = 100, 10


def container_state(status: dict[str, Any], name: str) -> dict[str, Any] | None:
    return next((one["state"].get(name) for one in status.get("containerStatuses", [])), None)


def reason(status: dict[str, Any]) -> str:
    """The cluster's own words, from the most particular place that has any."""
    unmet = [one for one in status.get("conditions", []) if one["type"] == "PodScheduled" and one["status"] == "False"]
    for place in (container_state(status, "terminated"), container_state(status, "waiting"), status, *unmet):
        if place and place.get("reason"):
            return f"{place['reason']} {' '.join(place.get('message', '').split())}".strip()
    return "the cluster gives no reason"


class Statuses:
    def __init__(self, events: Events) -> None:
        self.events = events
        self.of: dict[str, dict[str, Any]] = defaultdict(dict)
        self.deleted: set[str] = set()

    def next(self, deadline: float) -> bool:
        if event := self.events.next(deadline):
            name = event["object"]["metadata"]["name"]
            self.of[name] = event["object"].get("status", {})
            if event["type"] == "DELETED":
                self.deleted.add(name)
        elif self.events.error:
            raise Refused(f"the cluster would not say how the pod is: {self.events.error}")
        return bool(event)

    def until_running(self, name: str) -> None:
        start = time.monotonic()
        while container_state(status := self.of[name], "running") is None:
            if name in self.deleted or status.get("phase") in ("Failed", "Succeeded"):
                raise Refused(f"the pod failed: {reason(status)}")
            limit = UNSCHEDULABLE_LIMIT if reason(status).startswith("Unschedulable") else PENDING_LIMIT
            if not self.next(start + limit):
                raise Refused(f"the pod stayed pending for {limit} s: {reason(status)}")

    def exit_status(self, name: str) -> int:
        deadline = time.monotonic() + 30
        while not (ended := container_state(status := self.of[name], "terminated")):
            if name in self.deleted or not self.next(deadline):
                raise Refused(f"the pod was {'deleted' if name in self.deleted else 'lost'}: {reason(status)}")
        if ended["exitCode"]:
            raise Refused(f"the pod failed with status {ended['exitCode']}: {reason(status)}")
        return 0
