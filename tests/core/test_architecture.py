"""The core imports no plugin, and plugins use only its public names."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import barm_core

ROOT = Path(__file__).parents[2]


def imports(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_core_imports_no_plugin():
    ours = {name.partition(".")[0] for name in imports(ROOT / "barm_core") if name.startswith("barm_")}
    assert ours == {"barm_core"}


def test_plugins_use_only_public_names():
    used = {
        name
        for package in ROOT.glob("plugins/*/*/barm_*")
        for name in imports(package)
        if name.startswith("barm_core.")
    }
    assert used
    assert used <= {f"barm_core.{name}" for name in barm_core.__all__}


def test_no_plugins_import_one_another_in_a_circle():
    packages = {package.name: package for package in ROOT.glob("plugins/*/*/barm_*")}
    uses = {name: {used.partition(".")[0] for used in imports(path)} - {name} for name, path in packages.items()}
    assert "barm_questions" in uses["barm_review"]
    TopologicalSorter(uses).prepare()  # raises on a cycle, and names it


def test_a_default_run_imports_no_heavy_library_that_it_does_not_use(books):
    code = "import sys, barm_core; barm_core.link(*sys.argv[1:]).pairs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, *books], text=True).split()
    assert "barm_logistic" in loaded
    assert not {"sklearn", "pgmpy", "pandas", "barm_span"} & set(loaded)
