"""The first run after installing, where the installed files cannot be written to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import barm_key
import barm_textkit


def test_a_read_only_install_compiles_once_into_the_users_cache_and_says_so(tmp_path):
    for package in (barm_key, barm_textkit):
        copy = tmp_path / "site" / package.__name__
        shutil.copytree(Path(package.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
        (copy / "__pycache__").touch()  # a plain file in the way stops even the superuser
    (tmp_path / "names.csv").write_text("name\nOrla Venn\nWu Zhao\nOrla Vennn\n")
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
    environment = os.environ | home | {"PYTHONPATH": str(tmp_path / "site"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-m", "barm_core", "block", "names.csv", "--blocker", "key", "-o", "pairs.csv"]
    first, second = (
        subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True).stderr
        for _ in range(2)
    )
    assert first.count("Compiling") == 1
    assert second.startswith("Kept 1 of 3")
    assert list((tmp_path / "home").rglob("search.*.nbc"))
