"""Decides once for the whole run how much work each benchmark does, and how it is cut into turns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tare_model.benchmark import Pacing, ScaledBenchmark
from tare_model.case import Case
from tare_model.entries import WorkPlan
from tare_model.plan import list_guest_sizes
from tare_model.platform import NATIVE
from tare_model.request import Request
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.frequency import keep_frequencies_equal, must_run_whole
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.pausing import count_held_mib
from tare_runner.schedule.placement import choose_sandbox
from tare_runner.schedule.rehearsal import calibrate_natively
from tare_runner.schedule.slicing import EACH_RUN_IS_FRESH, plan_slices

# Tools that pause may hold this share of the machine's memory between them. A guest takes three quarters by default.
MOST_HELD_SHARE, MOST_HELD_SHARE_BESIDE_GUESTS = 0.5, 0.1


@dataclass(frozen=True)
class Pacer:
    request: Request
    sandbox: Sandbox
    ledger: Ledger

    def list_whole(self, name: str) -> list[ScaledBenchmark]:
        """Return the benchmark's whole form for each work."""
        scaled = self.request.scale_benchmarks(self.sandbox.manifest.benchmarks)
        sizes = baseline.sizes if (baseline := self.request.machines.baseline) else {}
        return [each.with_parameters(sizes | each.parameters) for each in scaled if each.name == name]

    def list_cases(self, benchmark: ScaledBenchmark) -> list[Case]:
        cases = (case for case in self.request.cases if case.work == benchmark.work and case.runs(benchmark.name))
        return [case for case in cases if self.ledger.can_run(case.name, benchmark.name)]

    def native_sandbox(self, benchmark: ScaledBenchmark) -> Sandbox:
        case = next(case for case in self.request.cases if case.work == benchmark.work)
        return choose_sandbox(self.sandbox, self.request, case.on_platform(NATIVE))

    def pace_benchmarks(self) -> list[ScaledBenchmark]:
        """Return them in the order of running. What the journal has planned stays as it is."""
        request, sizes = self.request, self.sandbox.sizes
        paced = [each for name in request.benchmarks for each in self.pace_works(self.list_whole(name))]
        paced = [self.pause_if_fair(benchmark) for benchmark in keep_frequencies_equal(paced, self.ledger)]
        built_in = (each for each in paced if self.list_cases(each) and not each.definition.is_users_own)
        whole = [each.name for each in built_in if not (each.turns or each.pacing.alone)]
        if request.is_sliced and request.scale == "quick" and whole:
            self.ledger.note(f"Not sliced, so each turn is one whole run: {', '.join(dict.fromkeys(whole))}.")
        cold = request.find_cold_kernel(self.sandbox.manifest.engines)
        if cold and request.is_sliced and any(each.definition.is_users_command for each in paced):
            self.ledger.note(f"A first run fills the caches of the kernel of {cold.platform}, {EACH_RUN_IS_FRESH}")
        # Memory that is freed can stall a virtual machine's disk for seconds afterwards, and all cases free it at once.
        # So the largest come last.
        mib = {each.name: (each.memory_mib(sizes) + each.disk_mib(sizes)) * request.is_sliced for each in paced}
        # An application stops the innermost container, and a benchmark from outside stops a guest too.
        return sorted(
            paced, key=lambda each: (each.definition.outside, bool(each.definition.application), mib[each.name])
        )

    def pace_works(self, works: Sequence[ScaledBenchmark]) -> list[ScaledBenchmark]:
        """Pace one benchmark. Its works are planned together, so that they are all measured in one way."""
        request, engines, plans = self.request, self.sandbox.manifest.engines, self.ledger.journal.plans
        unplanned = [
            (whole.as_slice(), self.native_sandbox(whole))
            for whole in works
            if (whole.name, whole.work) not in plans and request.can_slice(whole, engines) and self.list_cases(whole)
            if not (request.machines.baseline or must_run_whole(whole.as_slice(), self.ledger))
        ]
        if unplanned:
            self.ledger.writer.append(*plan_slices(unplanned, request, self.ledger))
        return [self.apply_plan(whole, self.ledger) for whole in works]

    def apply_plan(self, whole: ScaledBenchmark, ledger: Ledger) -> ScaledBenchmark:
        """Follow the plan in the ledger's journal. A whole run that must be sized, and is not, is sized natively."""
        plan = ledger.journal.plans.get((whole.name, whole.work), WorkPlan(benchmark=whole.name, work=whole.work))
        if plan.pacing.turns:
            sliced = whole.as_slice().with_parameters(plan.parameters)
            return replace(sliced, pacing=replace(plan.pacing, pause=sliced.pacing.pause))
        can_measure = self.list_cases(whole) and self.sandbox.IS_INTERACTIVE and not self.request.machines.baseline
        if "grow" in whole.parameters and not plan.parameters and can_measure:
            ledger.say(f"sizing {whole.name} for this machine")
            started = self.sandbox.now()
            parameters = calibrate_natively(whole, self.request.method, self.native_sandbox(whole)).parameters
            ledger.writer.append(plan := replace(plan, parameters=parameters, seconds=self.sandbox.now() - started))
        # Nobody looks at what one whole run of a command leaves, such as a process that would slow the other cases.
        pacing = Pacing(alone=plan.pacing.alone or whole.definition.is_users_command)
        return replace(whole, parameters=whole.parameters | plan.parameters, pacing=pacing)

    def pause_if_fair(self, benchmark: ScaledBenchmark) -> ScaledBenchmark:
        """Take the pauses out of a benchmark's slices if one case cannot have them, or memory is short."""
        if not benchmark.pacing.pause:
            return benchmark
        cases, engines = self.list_cases(benchmark), self.sandbox.manifest.engines
        mib = count_held_mib(benchmark, len(cases), self.sandbox.sizes)
        has_guests = any(list_guest_sizes(case.platform, engines) for case in cases)
        share = MOST_HELD_SHARE_BESIDE_GUESTS if has_guests else MOST_HELD_SHARE
        # A wait for a quota or a neighbour could fall into a pause, where no clock counts it.
        if any(case.neighbour or case.has_quota(engines) for case in cases):
            self.ledger.note(
                "No tool pauses within its slices, since that would hide the cost of a quota or a neighbour."
            )
        # The journal's figure makes a resumed run decide as it did before.
        elif mib / 1024 > share * self.ledger.journal.header.machine.memory_gib:
            self.ledger.note(
                f"{benchmark.name} does not pause, since that would take {mib} MiB. Its intervals are wider."
            )
        else:
            return benchmark
        return benchmark.with_pacing(pause=0)
