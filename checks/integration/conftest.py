import os
import shutil
import tempfile
from pathlib import Path

import pytest

# No test asks a public mirror or binary cache. Packages come from apt's own mirror, or from TARE_MIRROR.
os.environ["TARE_PUBLIC_MIRRORS"] = ""
os.environ["TARE_USER_NIX_CONFIG"] = f"{os.environ.get('NIX_CONFIG', '')}\nsubstitute = false"

# Begun last, one of these would leave the other CPU idle for minutes.
LONGEST = [
    "test_debian_13.py",
    "test_arm_builder.py",
    "test_years_later.py",
    "test_real_limits.py",
    "test_remote.py",
    "test_hosts.py",
    "test_kubernetes.py",
    "test_explain.py",
    "test_sandboxes.py",
    "test_stock.py",
    "test_compose.py",
    "test_xen.py",
    "test_benchmarks.py",
    "test_guests.py",
    "test_interruptions.py",
    "test_workloads.py",
]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: LONGEST.index(item.path.name) if item.path.name in LONGEST else len(LONGEST))


@pytest.fixture
def scratch():
    """A folder on a disk, which /tmp may not be."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    """Selenium's, for the locked Chromium."""
    from serving import browsing

    with browsing(tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def served(tmp_path):
    """A folder for `tare serve`. A run outlives its server, and so would outlive a test that fails."""
    from harness import journal, tare

    yield tmp_path / "results"
    for path in (tmp_path / "results").glob("*/journal.jsonl"):
        if not journal(path.parent, "end"):
            tare("stop", path.parent, status=None)
