"""Compares every value of a smoke run with the expected ones, as text: to the last digit."""

import csv
import os
import sys
from pathlib import Path

KEY = ("platform", "benchmark", "metric", "round")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def differences(expected: Path, folder: Path) -> list[str]:
    before, after = (
        {" ".join(row[name] for name in KEY): row["value"] for row in rows(path)}
        for path in (expected, folder / "samples.csv")
    )
    changed = [
        f"{key:<50} {before.get(key, 'absent'):>24} {after.get(key, 'absent'):>24}"
        for key in sorted(before.keys() | after.keys())
        if before.get(key) != after.get(key)
    ]
    return changed and [
        f"{'metric':<50} {'before':>24} {'after':>24}",
        *changed,
        "If this is meant, run: ./tare check accept",
    ]


def main() -> int:
    folder = Path(os.environ["results"])
    lines = [
        f"{row['status']}: {row['benchmark']} on {row['platform']}: {row['cause']}"
        for row in rows(folder / "problems.csv")
    ]
    lines += differences(Path(os.environ["expected"]), folder)
    print("\n".join(lines))
    return 1 if lines else 0


if __name__ == "__main__":
    sys.exit(main())
