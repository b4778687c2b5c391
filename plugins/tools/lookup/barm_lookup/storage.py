"""An index as one zip file of JSON, Parquet and NumPy arrays, none of which runs code when it is read."""

import io
import json
import os
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from attrs import asdict, evolve

from barm_core import BarmError, Input, Model, Statistics, whole_file

from .counting import Settled
from .growing import Growing
from .postings import Keying, Postings
from .reference import Reference

VERSION = 1
_MANIFEST = "barm-index.json"  # comes first, so that an index is known by its first bytes whatever its name
_NAME_AT = 30  # where a zip file has the name of its first part


def is_index(location: Any) -> bool:
    if not isinstance(location, str | os.PathLike) or not os.path.isfile(location):
        return False
    with open(location, "rb") as file:
        return file.read(_NAME_AT + len(_MANIFEST))[_NAME_AT:] == _MANIFEST.encode()


def save(reference: Reference, path: str | os.PathLike[str]) -> None:
    reading = reference.reading.dump()
    manifest = {"version": VERSION, "barm": _release(), "name": reference.name}
    manifest |= {"keying": asdict(reference.keying), "reading": reading}
    with whole_file(path) as draft, zipfile.ZipFile(draft, "w") as archive, tempfile.TemporaryDirectory() as folder:
        archive.writestr(_MANIFEST, json.dumps(manifest, default=lambda array: array.tolist()))
        reference.model.save(model := Path(folder, "model.barm"))
        archive.write(model, model.name)
        for name, frame in {"records": reference.records, "values": reference.values}.items():
            frame.whole.write_parquet(packed := io.BytesIO(), compression="lz4")
            archive.writestr(f"{name}.parquet", packed.getbuffer())
        for name, array in {"entries": reference.postings.entries, "lengths": reference.postings.lengths}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, np.asarray(array), allow_pickle=False)


def load(path: str | os.PathLike[str]) -> Reference:
    with open(path, "rb") as file:
        try:
            return _read(zipfile.ZipFile(file), path)
        except (BarmError, MemoryError):
            raise
        except Exception as error:  # zipfile raises a dozen kinds, by which byte is wrong
            raise BarmError(
                f"{path} is damaged or is not a BARM index; copy it again, or make it with `barm index`"
            ) from error


def _read(archive: zipfile.ZipFile, path: str | os.PathLike[str]) -> Reference:
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["version"] > VERSION:
        raise BarmError(f"{path} was saved by a newer BARM (format {manifest['version']}); upgrade to open it")
    with tempfile.TemporaryDirectory() as folder:
        model = Model.load(archive.extract("model.barm", folder))
    records = pl.read_parquet(archive.read("records.parquet"))
    if manifest["barm"] != _release():  # which may spell and index values in another way
        return Reference.prepare(Input(manifest["name"], records), model)

    values = pl.read_parquet(archive.read("values.parquet"))
    entries, lengths = (np.load(archive.open(f"{name}.npy"), allow_pickle=False) for name in ("entries", "lengths"))
    rows = entries.astype(np.uint32)
    if not len(lengths) == records.height == values.height or (len(rows) and rows.max() >= len(lengths)):
        raise ValueError("its parts do not fit")  # compiled loops would read beyond their arrays
    reading = manifest["reading"]
    for counted in reading["counts"].values():
        counted[:2] = np.array(counted[0], np.uint64), np.array(counted[1], np.int64)
    return Reference(
        manifest["name"],
        evolve(model, statistics=Settled.of(model.statistics)),
        Settled.of(Statistics.restore(reading), fewest=0),
        Growing.of(records),
        Growing.of(values),
        Keying(**manifest["keying"]),
        Postings(entries, entries[:0], lengths),
    )


def _release() -> str:
    return metadata.version("barm-core")
