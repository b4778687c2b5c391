"""Install one plugin for its tests: the plugin, what it depends on, and its `test` group if it has one."""

import subprocess
import sys
import tomllib
from pathlib import Path

pyproject = Path(sys.argv[1], "pyproject.toml")
groups = tomllib.loads(pyproject.read_text(encoding="utf-8")).get("dependency-groups", {})
oracles = ["--group", f"{pyproject}:test"] if "test" in groups else []
sys.exit(subprocess.call(["uv", "pip", "install", "--quiet", "--editable", pyproject.parent, *oracles]))
