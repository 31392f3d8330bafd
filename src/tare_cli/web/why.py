"""Fills in the form that asks why a figure is slower."""

from tare_analysis.report.explanation.commands import list_arguments
from tare_analysis.report.page import Page
from tare_cli.web.offers import FURTHER_SETTINGS, LOAD_SETTINGS, MAIN_SETTINGS
from tare_cli.web.site import THIS_MACHINE, Site
from tare_model.settings import SETTINGS_BY_NAME

FIELDS_BY_FLAG = {SETTINGS_BY_NAME[name].flag: name for name in (*MAIN_SETTINGS, *LOAD_SETTINGS, *FURTHER_SETTINGS)}
FIELDS_BY_FLAG |= {"--platforms": "more_platforms", "--benchmarks": "benchmarks"}


def fill_in_why(site: Site, page: Page, place: tuple[str, str]) -> dict[str, str] | None:
    """Return the form's fields, or None if the form cannot ask exactly what the report's command does."""
    question, study, *arguments = list_arguments(page.results, page.rows)[place]
    machine = page.results.request.machines.ssh or THIS_MACHINE
    if study not in site.studies or machine not in site.machines:
        return None
    fields = {"question": question, "study": study, "machines": machine}
    workloads = {argument: name for name, argument in site.workloads.items()}
    for argument in arguments:
        flag, _, value = argument.partition("=")
        name, value = ("workloads", workloads[argument]) if argument in workloads else (FIELDS_BY_FLAG.get(flag), value)
        if name and name not in fields:
            fields[name] = value or "on"
        # The server gives every run its own scratch folder.
        elif flag not in ("--scratch", "--ssh"):
            return None
    return fields
