"""Runs made up of versions, sweeps and neighbours. Each case is worked out from its name."""

from journals import run

# These keys are the platform's own, so native does not have them.
LIMITS = ("cpus", "memory")


def make_case(name, labels):
    platform, *parts = name.split("/")
    label = "".join(part for part in parts if "=" not in part)
    point = dict(part.split("=") for part in parts if "=" in part)
    neighbour = point.pop("beside", "")
    limits = [f"{key}={value}" for key, value in point.items() if key in LIMITS]
    shared = [f"{key}={value}" for key, value in point.items() if key not in LIMITS]
    reference = "/".join([platform, labels[0], *limits, *shared] if label else ["native", *shared])
    return {
        "name": name,
        "platform": ":".join([platform, *limits]),
        "reference": name.rpartition("/")[0] if neighbour else reference,
        "workload": label,
        "neighbour": neighbour,
        "point": point,
    }


def varied(levels, noise=0.002, metrics=("time",), commands=None, **options):
    """`commands` has each label's command. Without it, all labels have the same."""
    labels = list(dict.fromkeys(part for name in levels for part in name.split("/")[1:] if "=" not in part))
    entries = run(levels, noise, metrics=metrics, cases=[make_case(name, labels) for name in levels], **options)
    request, definition = entries[0]["request"], entries[0]["manifest"]["benchmarks"]["work"]
    request["variation"]["platforms"] = list(dict.fromkeys(name.split("/")[0] for name in levels))
    request["workloads"] = {
        label: {"name": "work", "definition": definition | {"description": (commands or {}).get(label, "make")}}
        for label in labels
    }
    return entries
