"""Well-known sets by name: downloaded once, checked, and kept in the user's cache."""

import tomllib
import zipfile
from importlib import resources
from pathlib import Path
from typing import Any

import polars as pl

import barm_core as barm
from barm_core import BarmError

from .sets import DataSet, sha256


def catalogue() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("published.toml").read_text(encoding="utf-8"))


def load(name: str) -> DataSet:
    if name not in (known := catalogue()):
        raise barm.unknown("published set", name, known)
    entry = known[name]
    tables = tuple(_fetch(name, entry, file, checksum) for file, checksum in entry["tables"].items())
    truth = _from_ids(tables, entry["entity"]) if "entity" in entry else _listed(name, entry)
    return DataSet(name, tables, truth, entry["credit"])


def _from_ids(tables: tuple[Path, ...], entity: str) -> pl.DataFrame:
    """In a generated set, a part of each id names its entity."""
    given = [barm.Input.read(table, table.name) for table in tables]
    ids = pl.concat([each.text(each.frame.columns[0]) for each in given])
    return pl.DataFrame({"id": ids, "cluster": ids.str.extract(entity)})


def _listed(name: str, entry: dict[str, Any]) -> pl.DataFrame:
    path = _fetch(name, entry, entry["matches"], None)
    pairs = barm.Input.read(path, path.name).frame
    if pairs.shape != (entry["pairs"], 2):
        path.unlink()
        raise BarmError(f"{path.name} of {name} should list {entry['pairs']:,} pairs; {_by_hand(entry)}")
    return pairs.rename(dict(zip(pairs.columns, ["left_id", "right_id"], strict=True)))


def _fetch(name: str, entry: dict[str, Any], file: str, checksum: str | None) -> Path:
    """The address is a folder, or a zip file that holds the set."""
    import pooch  # type: ignore[import-untyped]

    cache = pooch.create(pooch.os_cache("barm"), "", env="BARM_CACHE").abspath
    path, address = Path(cache, name, file), entry["address"]
    if path.exists() and checksum in (None, sha256(path)):
        return path
    zipped = address.endswith(".zip")
    pooch.get_logger().setLevel("WARNING")
    try:
        download = Path(pooch.retrieve(address if zipped else address + file, None, path=path.parent))
        content = zipfile.ZipFile(download).read(file) if zipped else download.read_bytes()
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise BarmError(f"cannot download {file} of {name} ({type(error).__name__}); {_by_hand(entry)}") from error
    with barm.whole_file(path) as draft:
        draft.write_bytes(content)
    if checksum not in (None, sha256(path)):
        path.unlink()
        download.unlink()
        raise BarmError(f"{file} of {name} does not have its recorded checksum; {_by_hand(entry)}")
    return path


def _by_hand(entry: dict[str, Any]) -> str:
    return f"get the files from {entry['address']} and pass them with --truth"
