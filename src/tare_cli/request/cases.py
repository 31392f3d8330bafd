"""Lists the cases of a run. docs/guides/comparing.md says what they are called, and what each is compared with."""

from dataclasses import replace

from tare_model.case import Case, compare_with, join_name
from tare_model.platform import NATIVE
from tare_model.request import Variation


def list_cases(variation: Variation) -> list[Case]:
    cases = [Case.of_platform(platform, NATIVE) for platform in variation.platforms]
    cases = compare_with(cases, variation.reference) if variation.reference else cases
    beside = [
        replace(case, name=join_name(case.name, f"beside={kind}"), reference=case.name, neighbour=kind)
        for kind in variation.neighbour
        for case in cases
        if not case.is_control
    ]
    return cases + beside
