"""What a comparison shows. All of it is in the address, so that the view can be shared."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from tare_analysis.history.runs import Run, choose_reference, read_runs
from tare_analysis.history.traces import Timeline, build_timelines
from tare_analysis.report.answer.names import full_title
from tare_analysis.report.page import Page
from tare_analysis.results import Results
from tare_analysis.wording import fold_name
from tare_cli.web.figures import Chart, build_figures
from tare_cli.web.reading import read_hosts, stamp_folder
from tare_cli.web.site import Site
from tare_model.errors import TareError
from tare_model.measured import Key

FIELDS = ("run", "machine", "platform", "reference", "filter", "view")
VIEWS = {"figures": "Side by side", "history": "History of ratios", "values": "History of values"}


def name_machine(results: Results) -> str:
    return f"{results.host} at {results.request.machines.ssh}" if results.request.machines.ssh else results.host


@dataclass(frozen=True)
class Selection:
    site: Site
    query: Mapping[str, Sequence[str]]

    def several(self, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, self.query.get(name, []))))

    def one(self, name: str) -> str:
        return "".join(self.several(name)[:1]).strip()

    @property
    def address(self) -> dict[str, list[str]]:
        return {name: self.several(name) for name in FIELDS}

    @property
    def view(self) -> str:
        return self.one("view") if self.one("view") in VIEWS else "figures"

    @cached_property
    def loaded(self) -> tuple[list[Run], list[str]]:
        """The runs that could be read, and a sentence for each of the others."""
        runs, folders, notes = [], {}, []
        for name in self.several("run"):
            try:
                folder, journals = stamp_folder(self.site, name)
                if not journals:
                    notes.append(f"{name} is left out: it has no results.")
                elif self.view == "figures":
                    runs += read_hosts(self.site, name)
                else:
                    folders[name] = folder
            except (TareError, OSError) as error:
                notes.append(f"{name} is left out: {str(error).rstrip('.')}.")
        # An imported table has no date, so a history takes those in the order of their names.
        dated, unread = read_runs(dict(sorted(folders.items())))
        return runs + dated, notes + unread

    @property
    def machines(self) -> list[str]:
        return list(dict.fromkeys(name_machine(run.results) for run in self.loaded[0]))

    @property
    def platforms(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.loaded[0] for name in run.results.cases))

    @property
    def references(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.loaded[0] for name in run.results.possible_references))

    @cached_property
    def chosen(self) -> tuple[list[Run], list[str]]:
        (runs, notes), machines = self.loaded, self.several("machine")
        runs = [run for run in runs if not machines or name_machine(run.results) in machines]
        runs, lacking = choose_reference(runs, self.one("reference"))
        return runs, notes + lacking

    @property
    def notes(self) -> list[str]:
        return self.chosen[1]

    def is_wanted(self, results: Results, key: Key, with_references: bool = True) -> bool:
        """The filter's words are alternatives. Each begins a word of the metric's title or subject, and takes *."""
        platforms, subject = self.several("platform"), results.definition(key[1]).subject
        title = fold_name(f"{full_title(results, *key[1:])} {subject or ''}")
        beginnings = [title[found.start() :] for found in re.finditer(r"(?<![^\W_])\S", title)]
        words = fold_name(self.one("filter")).replace(",", " ").split() or [""]
        is_shown = not platforms or key[0] in platforms or (with_references and key[0] in results.references)
        return is_shown and any(fnmatchcase(text, f"{word}*") for word in words for text in beginnings)

    @cached_property
    def pages(self) -> list[Page]:
        return [Page(run.results, run.name) for run in self.chosen[0]]

    @cached_property
    def figures(self) -> list[Chart]:
        return build_figures(self.pages, lambda page, row: self.is_wanted(page.results, row.key))

    @cached_property
    def timelines(self) -> list[Timeline]:
        """The filters only hide figures. Were they searched alone, a filter could make a change appear."""
        timelines = build_timelines(self.chosen[0], self.view == "values")
        shown = [
            replace(
                each,
                traces=[trace for trace in each.traces if self.is_wanted(trace.side.results, trace.side.key, False)],
            )
            for each in timelines
        ]
        return [timeline for timeline in shown if timeline.traces]
