"""The user's tables, as they came, and the way results go back."""

import os
from collections.abc import Collection, Sequence
from typing import Any, Self

import polars as pl
from attrs import evolve, field, frozen

from ..basics.errors import BarmError, blame, unknown
from ..contracts.cells import cell_texts, unnested
from ..contracts.limits import check_table
from ..plugins import registry
from .sources import load_source, plugin_for, table_name


@frozen(eq=False)
class Input:
    """One table, untouched. `library` says what kind of frame to hand results back in."""

    name: str
    frame: pl.DataFrame
    library: str = "polars"
    location: str | None = field(default=None, repr=False)  # a URL may hold a password
    original: Any = field(default=None, repr=False)  # a pandas frame, whose index and types Polars does not keep

    @classmethod
    def read(cls, data: Any, name: str, **reading: Any) -> Self:
        """Take a path, a dict of columns, or a pandas, Polars or Arrow frame. A file brings its own name."""
        if isinstance(data, cls):
            return data
        if isinstance(data, str | os.PathLike):
            location = os.fspath(data)
            plugin = registry.hooks().barm_source_for(location=location) or plugin_for(location)
            with blame("source", plugin):
                source = load_source(location, reading, plugin)
                return cls(table_name(source, location), source.read(location), location=location)
        if isinstance(data, list | tuple) and any(isinstance(item, str | os.PathLike) for item in data):
            raise BarmError(f"{name} is a list of text; pass each file on its own, or a column as {{'name': values}}")
        library = type(data).__module__.partition(".")[0]
        try:
            if library == "pandas":
                original = data.to_frame() if data.ndim == 1 else data
                return cls(
                    name,
                    registry.answer("barm_frames", library=library).to_polars(original),
                    library,
                    original=original,
                )
            frame = data.collect() if isinstance(data, pl.LazyFrame) else pl.DataFrame(data, strict=False)
        except (ImportError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
            raise BarmError(f"cannot read {name} as a table: {error}") from error
        return cls(name, frame, library)

    def text(self, column: str) -> pl.Series:
        """A column as text, or as lists of text, with blank cells missing."""
        frame = self.frame if column in self.frame.columns else self.flat([column]).frame
        if column not in frame.columns:
            raise unknown(f"column in {self.name} named", column, frame.columns)
        return cell_texts(frame[column])

    def flat(self, whole: Collection[str | None] = ()) -> Self:
        """With a column such as `address.city` for each field of a struct, but for the structs to keep `whole`."""
        return evolve(self, frame=unnested(self.frame, whole)) if pl.Struct in self.frame.dtypes else self

    def ids(self, column: str | None) -> pl.Series:
        """The id of each row: that column, or the row's number from 1."""
        if column is None:
            return pl.int_range(1, self.frame.height + 1, eager=True).cast(pl.String)
        ids, remedy = (
            self.text(column),
            f"mend it, name another column with --id, or number the rows with --ignore {column}",
        )
        if ids.has_nulls():
            raise BarmError(f"{self.name} has no {column!r} in row {ids.is_null().arg_true()[0] + 1}; {remedy}")
        if ids.hash().n_unique() < len(ids) and ids.n_unique() < len(ids):  # hashes are quicker to count
            again = (~ids.is_first_distinct()).arg_true()[0]
            rows = f"rows {ids.index_of(ids[again]) + 1} and {again + 1} of the column {column!r}"  # type: ignore[operator]
            raise BarmError(f"{self.name} uses the id {ids[again]!r} twice, in {rows}; {remedy}")
        return ids

    def hand_back(self, frame: pl.DataFrame) -> Any:
        if self.library == "pandas":
            return registry.answer("barm_frames", library=self.library).from_polars(frame)
        return frame.to_arrow() if self.library == "pyarrow" else frame


def read_all(tables: Sequence[Any], linking: bool, reading: Sequence[dict[str, Any]]) -> tuple[Input, ...]:
    """Each table under a name of its own: its file's name, or else its path, or else its place."""
    if not tables or (linking and len(tables) != 2):
        raise BarmError(f"a link takes two tables and a deduplication one or more, not {len(tables)}")
    registry.progress("Reading")
    places = ["left", "right"] if linking else [f"table{number + 1}" for number in range(len(tables))]
    inputs = [Input.read(table, place, **how) for table, place, how in zip(tables, places, reading, strict=True)]
    for given in inputs:
        check_table(given.name, given.frame)
    paths = [given.location for given in inputs if given.location and "://" not in given.location]
    names = next(names for names in ([given.name for given in inputs], paths, places) if len(set(names)) == len(inputs))
    return tuple(evolve(given, name=name) for given, name in zip(inputs, names, strict=True))
