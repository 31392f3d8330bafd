"""`tare history`: each figure over many runs, with its steps and slides."""

import argparse
import sys
from pathlib import Path

from tare_cli.publish import require_analysis
from tare_model.errors import UsageError, require_known
from tare_model.folders import require_creatable
from tare_runner.ticker import ticking

SUMMARY = "chart each figure over many runs, and find its steps and slides"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", metavar="DIR", type=Path, nargs="+", help="a result folder, or a folder of them")
    add("--out", metavar="DIR", type=Path, required=True, help="where to write history.html and its tables")
    add("--absolute", action="store_true", help="follow the values themselves, and not their ratios to the reference")
    add("--reference", metavar="PLATFORM", help="the platform that ratios are taken against (default: the runs' own)")


@ticking("reading the runs")
def run(args: argparse.Namespace) -> int:
    require_analysis("history")
    require_creatable(args.out)
    from tare_analysis.history.runs import choose_reference, expand_folders, name_folders, read_runs
    from tare_analysis.history.traces import build_timelines
    from tare_analysis.history.write import write_history
    from tare_analysis.wording import one_line

    runs, unread = read_runs(folders := name_folders(expand_folders(args.folders)))
    if runs and args.reference:
        require_known("reference", args.reference, {name for run in runs for name in run.results.possible_references})
    runs, lacking = choose_reference(runs, args.reference)
    for note in unread + lacking:
        print(f"warning: {one_line(note)}", file=sys.stderr)
    if not runs:
        raise UsageError("none of the folders holds a run that can be read")
    timelines = build_timelines(runs, args.absolute)
    if not any(timeline.traces for timeline in timelines):
        hint = "" if args.absolute else " besides the reference. To follow that itself, use --absolute"
        raise UsageError(f"there is nothing to chart: the runs have no values{hint}")
    write_history(timelines, unread + lacking, args.out, folders)
    for timeline in timelines:
        lines = [f"{timeline.title}: {timeline.summarize()}", *(f"  {text}" for text in timeline.list_caveats())]
        for trace, change in timeline.changes:
            lines.append(f"  {trace.side.results.title(*trace.side.key[1:])} on {trace.case}: {change.describe()}")
            lines += [f"    {each.name}: {change.describe_difference(each)}" for each in change.differences]
        print("\n".join(map(one_line, lines)))
    print(f"history: {args.out / 'history.html'}")
    return 0
