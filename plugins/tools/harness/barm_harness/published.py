"""Well-known sets by name: downloaded once, checked, and kept in the user's cache."""

import functools
import io
import os
import tomllib
import urllib.request
import zipfile
import zlib
from http.client import HTTPException
from importlib import resources
from pathlib import Path
from typing import Any

import platformdirs
import polars as pl

import barm_core as barm
from barm_core import BarmError

from .benchmarks import Benchmark, sha256

_PATIENCE = 60  # seconds of silence from a server


def catalogue() -> dict[str, Any]:
    return tomllib.loads(resources.files("barm_harness").joinpath("published.toml").read_text(encoding="utf-8"))


def load(name: str) -> Benchmark:
    if name not in (known := catalogue()):
        raise barm.unknown("published set", name, known)
    entry = known[name]
    folder = Path(os.environ.get("BARM_CACHE") or platformdirs.user_cache_dir("barm"), name)
    tables = tuple(folder / file for file in entry["tables"])
    if _fault(folder, entry):
        _download(folder, entry)
    if fault := _fault(folder, entry):
        raise BarmError(f"{fault}; {_by_hand(entry)}")
    if "entity" in entry:
        given = [barm.Input.read(table, table.name) for table in tables]
        ids = pl.concat([each.text(each.frame.columns[0]) for each in given])
        return Benchmark(
            name, tables, pl.DataFrame({"id": ids, "cluster": ids.str.extract(entry["entity"])}), entry["credit"]
        )
    pairs = _matches(folder, entry)
    return Benchmark(
        name, tables, pairs.rename(dict(zip(pairs.columns, ["left_id", "right_id"], strict=True))), entry["credit"]
    )


def _files(entry: dict[str, Any]) -> list[str]:
    return [*entry["tables"], *filter(None, [entry.get("matches")])]


def _matches(folder: Path, entry: dict[str, Any]) -> pl.DataFrame:
    return barm.Input.read(folder / entry["matches"], "the truth").frame


def _fault(folder: Path, entry: dict[str, Any]) -> str | None:
    if not all((folder / file).exists() for file in _files(entry)):
        return f"{folder.name} lacks a file"
    for file, checksum in entry["tables"].items():
        if sha256(folder / file) != checksum:
            return f"{file} of {folder.name} does not have its recorded checksum"
    if "matches" in entry and _matches(folder, entry).shape != (entry["pairs"], 2):
        return f"{entry['matches']} of {folder.name} should list {entry['pairs']:,} pairs"
    return None


def _download(folder: Path, entry: dict[str, Any]) -> None:
    """The address is a folder, or a zip file that holds the set."""

    @functools.cache
    def get(address: str) -> bytes:
        with urllib.request.urlopen(address, timeout=_PATIENCE) as answer:
            content: bytes = answer.read()
            return content

    folder.mkdir(parents=True, exist_ok=True)
    for file in _files(entry):
        try:
            zipped = entry["address"].endswith(".zip")
            content = (
                zipfile.ZipFile(io.BytesIO(get(entry["address"]))).read(file)
                if zipped
                else get(entry["address"] + file)
            )
        except (OSError, KeyError, HTTPException, zipfile.BadZipFile, zlib.error) as error:
            raise BarmError(f"cannot download {file} of {folder.name} ({error}); {_by_hand(entry)}") from error
        with barm.whole_file(folder / file) as draft:
            draft.write_bytes(content)


def _by_hand(entry: dict[str, Any]) -> str:
    return f"get the files from {entry['address']} and pass them with --truth"
