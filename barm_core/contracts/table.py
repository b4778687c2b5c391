"""All sources stacked into one table over the universal attribute set."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from attrs import evolve, field, frozen

from ..basics.arrays import Rows
from ..basics.errors import ContractError, unknown
from ..basics.parallel import in_chunks
from .cells import as_text, cell_texts, joined
from .coded import Coded
from .plan import Attribute

View = TypeVar("View")


def _coded(values: pl.DataFrame | dict[str, Coded]) -> dict[str, Coded]:
    return values if isinstance(values, dict) else {column.name: Coded.plain(column) for column in values}


@frozen(eq=False, slots=False)
class Table:
    """One row per distinct record, source after source.

    `values` has a column of text (or lists of text) per attribute, null where missing. `source` gives each row's
    source. `members` maps the input's rows, in their order, to these: it has the columns `source`, `id` and `row`.
    When `linking`, only rows of different sources are compared.
    """

    _values: dict[str, Coded] = field(converter=_coded, repr=False)
    attributes: tuple[Attribute, ...]
    source: Rows
    members: pl.DataFrame
    linking: bool = False
    _frames: tuple[pl.DataFrame, ...] = field(default=(), repr=False)
    _views: dict[Hashable, Any] = field(factory=dict, init=False, repr=False)
    _locks: dict[Hashable, threading.Lock] = field(factory=dict, init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if list(self._values) != [attribute.name for attribute in self.attributes]:
            raise ContractError("a table needs one column per attribute, in their order")
        heights = {len(column.codes) for column in self._values.values()}
        if heights - {len(self.source)} or np.any(np.diff(self.source) < 0):
            raise ContractError("a table needs a source per row, with each source's rows together")

    @classmethod
    def of(cls, *frames: Any, kinds: Mapping[str, str] | None = None) -> Self:
        """One frame to deduplicate or two to link, with rows, columns and values as they stand."""
        given = tuple(pl.DataFrame(frame, strict=False) for frame in frames)
        values = pl.concat([pl.DataFrame(list(map(cell_texts, frame))) for frame in given], how="diagonal")
        source = np.repeat(np.arange(len(given), dtype=np.int32), [frame.height for frame in given])
        ids = pl.concat([pl.int_range(1, frame.height + 1, eager=True).cast(pl.String) for frame in given])
        members = pl.DataFrame({"source": source, "id": ids, "row": np.arange(len(source), dtype=np.int32)})
        attributes = tuple(Attribute(name, (kinds or {}).get(name, "text")) for name in values.columns)
        return cls(values, attributes, source, members, len(given) == 2, given)

    def __len__(self) -> int:
        return len(self.source)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._values, self.attributes, self.source, self.members, self.linking)

    @cached_property
    def values(self) -> pl.DataFrame:
        """Built on first use, and large: `coded` is cheaper."""
        return pl.DataFrame({name: coded.column for name, coded in self._values.items()})

    @property
    def sides(self) -> tuple[slice, slice]:
        """The rows on the left and on the right. In deduplication both are the whole table."""
        if not self.linking:
            return slice(0, len(self)), slice(0, len(self))
        border = int(np.searchsorted(self.source, 1))
        return slice(0, border), slice(border, len(self))

    @cached_property
    def counts(self) -> Rows:
        """How many input rows each row stands for."""
        return np.bincount(self.members["row"].to_numpy(), minlength=len(self)).astype(np.int32)

    @cached_property
    def ids(self) -> pl.Series:
        """The id of each row: the first of the input rows that it stands for."""
        return self.members.group_by("row").agg(pl.col("id").min()).sort("row")["id"]

    @cached_property
    def fingerprint(self) -> str:
        """Tells whether the inputs hold the same records under the same ids, in whatever order."""
        digest = hashlib.sha256()
        for source, frame in enumerate(self._frames):
            columns = [self.members.filter(source=source)["id"], *map(as_text, frame)]
            records = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
            digest.update(records.sort("0").write_csv().encode())
        return digest.hexdigest()

    def attribute(self, name: str) -> Attribute:
        for attribute in self.attributes:
            if attribute.name == name:
                return attribute
        raise unknown("attribute", name, list(self._values))

    def chosen(self, names: Sequence[str] = ()) -> tuple[str, ...]:
        """The named attributes, checked, or all the evidence if none is named."""
        if names:
            return tuple(self.attribute(name).name for name in names)
        return tuple(attribute.name for attribute in self.attributes if attribute.role == "evidence")

    def text(self, *names: str) -> pl.Series:
        """The attributes' values joined by spaces, null where all are missing."""
        columns = [self._values[name] for name in self.chosen(names)]
        if not columns:
            return pl.repeat(None, len(self), dtype=pl.String, eager=True)
        parts = in_chunks(lambda part: joined([each.values[each.codes[part]] for each in columns]), len(self))
        return pl.concat(parts, rechunk=True)

    def coded(self, *names: str) -> Coded:
        """`text`, with the rows that hold one value mostly sharing it."""
        if len(names) != 1:
            return Coded.plain(self.text(*names))
        coded = self._values[self.attribute(*names).name]
        return evolve(coded, values=joined([coded.values]))

    def view(self, key: Hashable, build: Callable[[], View]) -> View:
        """Build something from the table once, and share it with every plugin that asks by the same key."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._views:
                self._views[key] = build()
        found: View = self._views[key]
        return found

    def take(self, rows: Rows) -> Self:
        """A partition: these rows, which must ascend, numbered afresh."""
        renumbered = np.full(len(self), -1, np.int32)
        renumbered[rows] = np.arange(len(rows))
        members = self.members.with_columns(row=renumbered[self.members["row"].to_numpy()]).filter(pl.col("row") >= 0)
        values = {name: coded.take(rows) for name, coded in self._values.items()}
        return evolve(self, values=values, source=self.source[rows], members=members, frames=())
