"""What another machine must have to decide a paper's open claims, in words and in flags."""

import math
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from tare_analysis.provenance import study_argument
from tare_analysis.results import Results
from tare_analysis.wording import join_with_and
from tare_model.claims import list_needs
from tare_model.platform import Platform

LINK, CGROUPS = "peer", "cgroups"


class Means(NamedTuple):
    words: str
    flags: tuple[str, ...] = ()


# By the name of a requirement. One that is not here is called by that name.
MEANS = {
    "kvm": Means("working KVM"),
    "xen": Means("Xen (and a run there without it)", ("--baseline", "DIR")),
    CGROUPS: Means("cgroup v2 under systemd"),
    "partition": Means("an empty partition", ("--partition", "DEVICE")),
    "kubeconfig": Means("a Kubernetes cluster", ("--kubeconfig", "FILE", "--context", "NAME")),
    "micromamba": Means("micromamba"),
    "vm": Means("a managed VM", ("--vm", "HOST")),
    LINK: Means("a link to a second machine", ("--peer", "HOST")),
}


def list_platform_needs(results: Results, platforms: Iterable[Platform]) -> list[str]:
    """The manifest has only the engines that were built, so the plan has recorded what the others need."""
    engines, agenda = results.header.manifest.engines, results.request.agenda
    known = {each: list_needs(each.stack(engines)) if each.is_known(engines) else [] for each in platforms}
    return [need for each in known for need in known[each] + (agenda.needs.get(each, []) if agenda else [])]


def list_means(needs: list[str]) -> list[Means]:
    return [MEANS.get(name, Means(name)) for name in dict.fromkeys([*MEANS, *needs]) if name in needs]


def name_needs(needs: list[str]) -> str:
    return join_with_and([each.words for each in list_means(needs)])


def command_elsewhere(results: Results, needs: list[str]) -> str:
    """Return the command that runs the study for all of its claims, on a machine that has those things."""
    request, flags = results.request, [word for each in list_means(needs) for word in each.flags]
    # A run that borrows its native has a fixed number of rounds.
    if request.agenda and request.agenda.full_budget and "--baseline" not in flags:
        flags += ["--budget", f"{math.ceil(request.agenda.full_budget / 600) * 10}m"]
    return shlex.join(["sudo", "./tare", "run", study_argument(request), *flags])
