"""The journal of a search for the fewest CPUs that keep a time under 2 s."""

from journals import run

GOAL = {"text": "time<2", "metric": "time", "limit": 2, "is_ceiling": True}
ANSWER = "box/cpus=1/fresh"


def searched():
    """The first rounds have one warning, and the steps another."""
    options = {"rounds": 2, "metrics": ["time"], "sizing": {"goals": [GOAL]}}
    options["cases"] = [{"name": "box", "platform": "box", "reference": "box"}]
    *entries, end = run({"box": 1}, more=lambda *_: {"warnings": ["the probe was short"]}, **options)
    for cpus in ("2", "0.25", "1"):
        name = f"box/cpus={cpus}/fresh"
        case = {"name": name, "platform": "box", "reference": name, "point": {"cpus": cpus}}
        entries.append({"type": "cases", "cases": [case], "stop": {"rounds": 2}})
        samples = run({"box": 1 / float(cpus)}, **options)[1:-1]
        entries += [each | {"case": name, "warnings": ["the generator lagged"]} for each in samples]
    return [*entries, {"type": "sized", "platform": "box", "case": ANSWER, "holds": True}, end]
