"""How to install one of our plugins that is missing."""

import shlex
import subprocess
import sys
import tomllib
from importlib import resources
from importlib.util import find_spec


def in_catalogue(section: str) -> dict[str, str]:
    """Our own plugins under a key of `catalogue.toml`, installed or not, each with the folders that install it."""
    catalogue = tomllib.loads(resources.files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))
    return {
        name: " ".join(f"./plugins/{path}" for path in [*entry.get("needs", ()), folder])
        for folder, entry in catalogue.items()
        for name in entry.get(section, ())
    }


def installer() -> str:
    """The command that installs into this environment, whether or not it is active. One made by uv has no pip."""
    python = subprocess.list2cmdline([sys.executable]) if sys.platform == "win32" else shlex.quote(sys.executable)
    return f"{python} -m pip install" if find_spec("pip") else f"uv pip install --no-editable --python {python}"
