"""Borrows native from an earlier run, for platforms that cannot take turns with it."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.catalog import Catalog
from tare_model.errors import UsageError
from tare_runner.journal import Entry, read_journal
from tare_runner.manifest import Manifest
from tare_runner.plan import BASELINE, Request, layers

RAW = "raw/baseline"


def work(definition: dict[str, Any], scale: str) -> list[object]:
    """What must be equal for two values to be of the same thing. The commands hold no tool's path."""
    parameters = {name: value for name, value in definition["scales"][scale].items() if name != "seconds"}
    return [definition["versions"], definition["prepare"], definition["command"], parameters]


def require_bare(header: Entry, request: Request, folder: Path) -> None:
    """Dom0 sees only its own share, so the machine's size is taken from the run without Xen."""
    measured = header["machine"]
    if request.tune or header["request"].get("tune"):
        raise UsageError(
            "Xen sets the CPUs' speed itself, so --tune would hold for native alone. Make both runs without it."
        )
    if measured.get("dom0"):
        raise UsageError(f"{folder} was measured under Xen, so its native is dom0 and not bare metal")
    for who, cpus in (("dom0", request.dom0_cpus), ("the guest", request.guest_cpus)):
        if cpus and cpus > measured["cpus"]:
            raise UsageError(f"{who} is to have {cpus} CPUs, and the machine of {folder} has {measured['cpus']}")


def borrowed(catalog: Catalog, request: Request, folder: Path | None) -> Request:
    outermost = [catalog.engines[name] for platform in request.platforms for name in layers(platform)[:1]]
    if folder is None:
        if catalog.machine.under_xen and any(engine["apart"] for engine in outermost):
            raise UsageError(
                "this machine is booted under Xen, so native would be dom0 and not bare metal. Run the same study "
                "booted without Xen, and name its folder with --baseline."
            )
        return request
    if not any(engine["apart"] or engine["managed"] for engine in outermost):
        raise UsageError(
            "every platform of this run can take turns with native, which is surer, so leave out --baseline"
        )
    if request.precision:
        raise UsageError("--precision cannot add rounds to a borrowed native. Give --rounds.")
    header, *entries = read_journal(folder)
    if "imported" in header or header["request"].get("baseline") or "sizes" not in header:
        raise UsageError(f"{folder} cannot be a baseline: it must be a run in which this Tare measured native itself")
    if any(engine["apart"] for engine in outermost):
        require_bare(header, request, folder)
    theirs, native = header["request"], [e for e in entries if e["type"] == "sample" and e["platform"] == BASELINE]
    for name in ("host", "scale", "neighbour"):
        if (then := theirs.get(name)) != (now := getattr(request, name)):
            remedy = f"Give --{name} {then}" if then else f"Leave out --{name}"
            raise UsageError(
                f"the baseline {folder} has the {name} {then or 'none'}, and this run {now or 'none'}. {remedy}."
            )
    if lacking := [name for name in request.benchmarks if all(one["benchmark"] != name for one in native)]:
        raise UsageError(f"{folder} has no native value of {', '.join(lacking)}. Measure that, or choose --benchmarks.")
    sized = {one["benchmark"]: one["parameters"] for one in entries if one["type"] == "calibration"}
    defined = header["manifest"]["benchmarks"]
    kept = [
        one | ({"raw": f"{RAW}/{Path(one['raw']).name}"} if "raw" in one else {})
        for one in entries
        if one["type"] in ("launch", "sample")
        and one["platform"] in request.platforms
        and not layers(one["platform"])
        and one.get("benchmark", request.benchmarks[0]) in request.benchmarks
    ]
    baseline = {
        "folder": str(folder.resolve()),
        **{name: header.get(name) for name in ("machine", "tuning", "started")},
        "payload": header["manifest"]["payload"],
        "root": header["manifest"]["root"],
        "peer": (theirs.get("peer") or {}).get("address"),
        "work": {name: work(defined[name], request.scale) for name in request.benchmarks},
        # Sizes that follow from the machine are native's, so that both do the same work.
        "parameters": {
            name: header["sizes"] | sized.get(name, defined[name]["scales"][request.scale])
            for name in request.benchmarks
        },
        "entries": kept,
    }
    measured = {one["platform"] for one in kept}
    return replace(
        request, baseline=baseline, platforms=[one for one in request.platforms if layers(one) or one in measured]
    )


def require_same_work(request: Request, manifest: Manifest) -> None:
    if not (baseline := request.baseline):
        return
    defined = manifest.with_parameters(request.scale, request.parameters).data
    for name in request.benchmarks:
        one = defined["benchmarks"][name]
        if work(one, request.scale) != baseline["work"][name] or defined["root"] != baseline["root"]:
            raise UsageError(
                f"{name} has other tools or parameters in {baseline['folder']}, so it is no baseline for it"
            )
        if one["peer"] is not None and baseline["peer"] != (request.peer or {}).get("address"):
            raise UsageError(f"{name} had another peer in {baseline['folder']}. Give both runs the same --peer.")


def copy_raw(request: Request, folder: Path) -> None:
    """So that the result folder is whole by itself."""
    entries: list[Entry] = request.baseline["entries"] if request.baseline else []
    for name in (Path(one["raw"]).name for one in entries if "raw" in one):
        assert request.baseline
        if (source := Path(request.baseline["folder"], "raw", name)).is_file():
            (folder / RAW).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / RAW / name)
