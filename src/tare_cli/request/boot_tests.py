"""Finds out whether a study's guests boot before the study is built, since its claims and its packages follow."""

from dataclasses import replace

from tare_cli.backend.manifests import build_manifest
from tare_cli.request.build import Plan
from tare_cli.request.target import Target
from tare_cli.sudo.helper import as_root
from tare_model.platform import Platform
from tare_model.requirement import Need
from tare_runner.progress import say
from tare_runner.sandbox.boot_test import run_boot_test_alone
from tare_runner.sandbox.workspace import require_writable
from tare_runner.ticker import ticking


def list_untried(plan: Plan) -> dict[str, Platform]:
    """Return, by the name of each boot test that the plan rests on, a platform that can take it."""
    request, target = plan.request, plan.target
    if not (request.agenda and request.agenda.is_narrowed):
        return {}
    guests = (case for case in request.cases if (found := target.find_obstacle(case, request)) and not found.skips)
    return {
        requirement.name: Platform(case.platform.engine_names[0])
        for case in reversed(list(guests))
        for requirement in case.platform.stack(target.catalog.engines)[0].requirements
        if requirement.need == Need.BOOT_TEST and requirement.name not in target.machine.capabilities.boot_tests
    }


def run_boot_tests(plan: Plan) -> Target | None:
    """Return the target with the outcomes, or None if there was nothing to try."""
    machine, outcomes = plan.target.machine, {}
    for name, platform in list_untried(plan).items():
        require_writable(plan.scratch)
        say(f"booting a test guest, to see whether {name} works here")
        manifest = build_manifest(replace(plan.request, benchmarks=[]), [platform]).for_request(plan.request)
        with ticking("booting"):
            outcomes[name] = as_root(run_boot_test_alone, manifest, platform, name, plan.scratch)
        if outcomes[name]:
            say(f"{name} is left out: {outcomes[name]}")
    capabilities = replace(machine.capabilities, boot_tests=machine.capabilities.boot_tests | outcomes)
    return replace(plan.target, machine=replace(machine, capabilities=capabilities)) if outcomes else None
