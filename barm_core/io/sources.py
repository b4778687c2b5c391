"""The source plugin that serves a location."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from ..basics.errors import BarmError, blame, without_passwords
from ..basics.storage import Location, file_path
from ..plugins import registry
from ..plugins.capabilities import NamingSource
from ..plugins.protocols import Source


def table_name(source: object, location: str) -> str:
    if isinstance(source, NamingSource):
        return source.name(location)
    return without_passwords(location) if "://" in location else Path(location).name


def plugin_for(location: Location) -> str:
    """Source plugins are named after the URL scheme or file ending that they serve, such as `csv` or `csv.gz`."""
    text = os.fspath(location).lower()
    if "://" in text:
        return text.partition("://")[0].partition("+")[0]
    packed = ".gz" if text.endswith(".gz") else ""
    return (file_path(text.removesuffix(packed)).suffix.lstrip(".") or "csv") + packed


def load_source(location: Location, options: dict[str, Any], plugin: str | None = None) -> Any:
    """Each source takes the options that it has, so that `--sheet` can be given for a workbook beside a CSV file."""
    plugin = plugin or plugin_for(location)
    known = {option.alias for option in getattr(registry.find("source", plugin), "__attrs_attrs__", ())}
    return registry.load("source", plugin, **{name: value for name, value in options.items() if name in known})


def source_for(location: Location, **options: Any) -> Source:
    """The plugin that writes to this location. Asking before any work finds a missing one early."""
    source: Source = load_source(location, options)
    if not hasattr(source, "write"):
        raise BarmError(f"cannot write {location}: that format is only read; choose another, such as .csv or .xlsx")
    return source


def write(frame: pl.DataFrame, location: Location, **writing: Any) -> None:
    with blame("source", plugin_for(location)):
        source_for(location, **writing).write(frame, os.fspath(location))
