"""Usage: agreement ROUNDS [BENCHMARK...]. Measures each benchmark sliced and whole, in the same rounds."""

import sys
import tempfile
from pathlib import Path

from runs import describe, run_tare
from tare_analysis.results import Results, load
from tare_model.intervals import Estimate
from tare_model.manifest import Manifest
from tare_model.platform import NATIVE
from tare_model.settings import DEFAULT_SCRATCH
from tare_model.statistics import ByRound
from tare_runner.run import execute

PLATFORMS, WHOLE = ("docker", "podman:rootless"), "-whole"


def measure_both_forms(folder: Path, rounds: int, names: list[str]) -> Results:
    """No flag asks for both, so each benchmark gets a twin without slices in a real run's manifest."""
    choice = [f"--benchmarks={','.join(names)}"] if names else []
    header = run_tare(f"--platforms={','.join(PLATFORMS)}", "--scale=smoke", "--rounds=1", *choice).results.header
    defined = header.manifest.source["benchmarks"]
    twins = {name + WHOLE: definition | {"slices": None} for name, definition in defined.items()}
    manifest = Manifest.from_json(header.manifest.source | {"benchmarks": defined | twins})
    both = [name + form for name in header.request.benchmarks if defined[name]["slices"] for form in ("", WHOLE)]
    execute(
        header.request.with_options(scale="quick", rounds=rounds, benchmarks=both), manifest, folder, DEFAULT_SCRATCH
    )
    return load(folder)


def compare(sliced: ByRound, whole: ByRound) -> str:
    return describe(
        Estimate.of({number: sliced[number] - whole[number] for number in sliced if number in whole}).interval()
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        results = measure_both_forms(Path(temporary), int(sys.argv[1]), sys.argv[2:])
    for benchmark, metric, _ in results.metrics():
        if not benchmark.endswith(WHOLE):
            forms = benchmark, benchmark + WHOLE
            scores = compare(*(results.level((NATIVE, form, metric)).logs for form in forms))
            print(f"{benchmark} {metric}: native's sliced time is {scores} against its whole one")
            for platform in PLATFORMS:
                sliced, whole = (describe(results.compare((platform, form, metric)).ratio.interval()) for form in forms)
                agreement = compare(*(results.compare((platform, form, metric)).logs for form in forms))
                print(f"  {platform}: sliced {sliced}, whole {whole}, the first against the second {agreement}")
