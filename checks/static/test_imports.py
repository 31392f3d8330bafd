"""The rules of the layout: which package may import which, and what stays out of the model and the runner."""

import ast
import graphlib
import re
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
FOLDERS = {
    "tare_model": CHECKOUT / "src",
    "tare_runner": CHECKOUT / "src",
    "tare_cli": CHECKOUT / "src",
    "tare_analysis": CHECKOUT / "analysis",
    "tare": CHECKOUT / "analysis",
}
MAY_IMPORT = {
    "tare_model": set(),
    "tare_runner": {"tare_model"},
    "tare_analysis": {"tare_model"},
    "tare": {"tare_model", "tare_analysis"},
    "tare_cli": {"tare_model", "tare_runner", "tare_analysis"},
}
# Letters on either side make another word, as in "taxen". An underscore or a digit does not.
ENGINE = re.compile(r"(?<![a-z])(podman|docker|nspawn|kvm|tcg|kubernetes|chroot|xen)d?(?![a-z])", re.IGNORECASE)


def module_name(path, folder):
    return ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")


PATHS = {module_name(path, folder): path for name, folder in FOLDERS.items() for path in (folder / name).rglob("*.py")}
TREES = {name: ast.parse(path.read_text()) for name, path in PATHS.items()}


def package_of(module):
    return module.partition(".")[0]


def modules_of(*packages):
    assert {package_of(module) for module in TREES} >= set(packages)
    return [module for module in TREES if package_of(module) in packages]


def imports(module):
    """Return the modules that it imports anywhere, including inside functions."""
    imported = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            imported |= {member if member in TREES else node.module for member in members}
    return imported


def strings(module):
    """Return its string constants, but for docstrings and the help in the table of settings."""
    nodes = list(ast.walk(TREES[module]))
    prose = [node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)]
    if module == "tare_model.settings":
        rows = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "Setting"]
        prose += [part for row in rows for part in ast.walk(row.args[2])]
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in prose)
    texts = (node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value for node in constants)
    return [text for text in texts if isinstance(text, str)]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_towards_the_model(package):
    forbidden = FOLDERS.keys() - {package, *MAY_IMPORT[package]}
    edges = [(module, name) for module in modules_of(package) for name in imports(module)]
    assert [(module, name) for module, name in edges if package_of(name) in forbidden] == []


def test_the_model_and_the_runner_need_only_the_standard_library_but_for_the_progress_bar():
    edges = {
        (module, package_of(name)) for module in modules_of("tare_model", "tare_runner") for name in imports(module)
    }
    libraries = {(module, name) for module, name in edges if name not in sys.stdlib_module_names | FOLDERS.keys()}
    assert libraries <= {("tare_runner.progress", "rich")}


def test_the_model_starts_no_process_and_reads_nothing_of_the_machine():
    for module in modules_of("tare_model"):
        assert not set(map(package_of, imports(module))) & {"subprocess", "multiprocessing"}, module
        assert [text for text in strings(module) if re.search(r"/(proc|sys)\b", text)] == [], module
        assert not re.search(r"\bos\.(system|popen|fork|exec|spawn|posix_spawn)", ast.unparse(TREES[module])), module


def test_nothing_imports_the_checks():
    # The folders of checks/ are put on the path, so their files would be imported by their bare names.
    names = {"checks", *(path.stem for path in (CHECKOUT / "checks").rglob("*.py"))} - sys.stdlib_module_names
    assert [(module, name) for module in TREES for name in imports(module) if package_of(name) in names] == []


def test_there_is_no_import_cycle():
    graph = {module: imports(module) & TREES.keys() for module in TREES}
    try:
        order = list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))
    assert order.index("tare_model.errors") < order.index("tare_cli.main")


def test_the_namespace_of_argparse_ends_in_the_commands():
    allowed = re.compile(r"tare_cli\.(main|arguments|commands(\..*)?)")
    users = [module for module in modules_of("tare_cli") if names_the_namespace(module)]
    assert users and [module for module in users if not allowed.fullmatch(module)] == []


def names_the_namespace(module):
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Attribute) and ast.unparse(node) == "argparse.Namespace":
            return True
        if isinstance(node, ast.ImportFrom) and node.module == "argparse" and "Namespace" in ast.unparse(node):
            return True
    return False


def test_the_model_and_the_runner_name_no_engine():
    # That package describes the machine, which may itself be booted under a hypervisor.
    modules = [name for name in modules_of("tare_model", "tare_runner") if not name.startswith("tare_runner.machine")]
    assert [(module, text) for module in modules for text in strings(module) if ENGINE.search(text)] == []
