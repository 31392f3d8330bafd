"""Where a launch happens: in namespaces here, beside a cluster or in a managed VM; and with or without a real link."""

from collections.abc import Iterable
from dataclasses import replace

from tare_runner.cable import Cable
from tare_runner.lab import Lab, Privilege
from tare_runner.manifest import Benchmark
from tare_runner.plan import Request, layers


def lab_for(lab: Lab, request: Request, platform: str, benchmarks: Iterable[Benchmark]) -> Lab:
    engines = lab.manifest.stack(layers(platform))
    lab = replace(lab, for_cluster=any(engine.cluster for engine in engines))
    if request.peer and any(one.peer is not None for one in benchmarks):
        lab = replace(lab, cable=Cable(request.peer["address"], request.peer["subnet"]))
    if request.vm and "command" in request.vm and any(engine.managed for engine in engines):
        lab = replace(lab, far=request.vm["command"], privilege=Privilege.ROOT)
    return lab
