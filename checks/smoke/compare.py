"""Compares every value of a smoke run, as text and so to the last digit, with the expected ones or a second build's."""

import argparse
import csv
import sys
from pathlib import Path

KEY = ("platform", "benchmark", "metric", "round")
# Between two builds, everything that the emulated machines printed must be equal too.
RECORDS = ("console.log", "journal.jsonl")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def list_differences(samples: dict[str, Path]) -> list[str]:
    """Return a table of the values that differ between two files, which are given by their headings."""
    first, second = (
        {" ".join(row[name] for name in KEY): row["value"] for row in rows(path)} for path in samples.values()
    )
    changed = [
        (key, first.get(key, "absent"), second.get(key, "absent"))
        for key in sorted(first.keys() | second.keys())
        if first.get(key) != second.get(key)
    ]
    table = [("metric", *samples), *changed] if changed else []
    return ["{:<50} {:>24} {:>24}".format(*row) for row in table]


def compare_with_expected(folder: Path, expected: Path) -> list[str]:
    table = list_differences({"expected": expected, "this build": folder / "samples.csv"})
    return table and [
        *table,
        "This build differs from the expected values in checks/expected.",
        "If you changed what the emulated host runs, run: ./tare check accept",
    ]


def compare_builds(first: Path, second: Path) -> list[str]:
    lines = list_differences({"first build": first / "samples.csv", "second build": second / "samples.csv"})
    lines += [f"{name} differs" for name in RECORDS if (first / name).read_bytes() != (second / name).read_bytes()]
    return lines and [
        *lines,
        "A second build of the same inputs differs from the first, so the emulation does not repeat.",
        f"That is a fault in Tare, and new expected values would not mend it. The builds are {first} and {second}.",
    ]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    other = parser.add_mutually_exclusive_group(required=True)
    other.add_argument("--expected", type=Path)
    other.add_argument("--second-build", type=Path)
    given = parser.parse_args(arguments)

    problems = rows(given.folder / "problems.csv")
    lines = [f"{row['status']}: {row['benchmark']} on {row['platform']}: {row['cause']}" for row in problems]
    if problems:
        lines.append("A smoke run must have no failures and no skips.")
    elif given.expected:
        lines = compare_with_expected(given.folder, given.expected)
    else:
        lines = compare_builds(given.folder, given.second_build)
    print("\n".join(lines))
    return 1 if lines else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
