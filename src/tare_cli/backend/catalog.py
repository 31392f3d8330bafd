"""Reads the catalog that Nix wrote when it built this command."""

import functools
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.backend import nix
from tare_cli.backend.manifests import installed_manifest
from tare_model.catalog import Catalog
from tare_model.engine import Engine
from tare_model.errors import UsageError, require_known
from tare_model.request import DEFAULT_ERA
from tare_model.requirement import Need


def read_catalog_json() -> Any:
    return json.loads(Path(os.environ["TARE_CATALOG"]).read_text())


def can_be_fetched(engine: Engine) -> bool:
    downloads = [each for each in engine.requires if each.need == Need.DOWNLOAD]
    return all(os.path.exists(each.gives) or shutil.which(each.name) for each in downloads)


def read_catalog(era: str | None = None) -> Catalog:
    """Return the catalog with that era's benchmarks. It still names what the era lacks, so a refusal can say so."""
    catalog, installation = Catalog.from_json(read_catalog_json()), installed_manifest()
    engines = {
        name: replace(engine, installed=name in installation.engines if installation else can_be_fetched(engine))
        for name, engine in catalog.engines.items()
    }
    catalog = replace(catalog, engines=engines)
    if era is None or era == DEFAULT_ERA:
        return catalog
    require_known("era", era, catalog.eras)
    if installation:
        raise UsageError(
            f"a host image holds only {DEFAULT_ERA}. For {era}, run Tare from a checkout, here or with --ssh."
        )
    of_era = evaluate_catalog(era).benchmarks
    return replace(catalog, benchmarks={host: known | of_era[host] for host, known in catalog.benchmarks.items()})


@functools.cache
def evaluate_catalog(era: str) -> Catalog:
    return Catalog.from_json(nix.evaluate("lab.catalogOf given", era))
