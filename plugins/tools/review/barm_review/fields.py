"""The inputs' columns, with those that hold the same attribute in different tables taken as one field."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Attribute, Input, Job, Result, hooks

_NUMBERS = "number", "price", "coordinate"


@frozen(eq=False, slots=False)
class Field:
    """`headers` has its header in each table that has it. Each series has a value for every input row, in order."""

    run: Job | Result
    name: str
    headers: dict[int, str]
    attribute: Attribute | None

    @property
    def kind(self) -> str:
        return self.attribute.kind if self.attribute else "text"

    @cached_property
    def values(self) -> pl.Series:
        """As they came, or as text where only that holds every table's unchanged."""
        columns = {
            source: self.run.inputs[source].flat([header]).frame[header] for source, header in self.headers.items()
        }
        types = {column.dtype for column in columns.values()} - {pl.Null()}
        return self._stacked(columns) if len(types) < 2 or all(kind.is_integer() for kind in types) else self.text

    @cached_property
    def text(self) -> pl.Series:
        """Null where blank."""
        columns = {source: self.run.inputs[source].text(header) for source, header in self.headers.items()}
        return self._stacked({source: _flat(column) for source, column in columns.items()})

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.text.str.len_chars().fill_null(0).to_numpy()

    @cached_property
    def keys(self) -> pl.Series:
        """A number for each value's standard spelling, and null where the run would take the value as missing."""
        table, sources = self.run.table, self.run.plan.sources
        name = self.attribute.name if self.attribute else ""
        if any(sources[source].columns.get(name) != (header,) for source, header in self.headers.items()):
            return _hashed(standardised(self.kind, self.text))
        coded = table.coded(name)
        return _hashed(coded.values).gather(coded.codes[table.members["row"].to_numpy()]).set(self.text.is_null(), None)

    @cached_property
    def is_empty(self) -> pl.Series:
        """Blank or a placeholder. A price of 0 or "about ten" is no evidence, and still says something."""
        return (standardised("text", self.text) if self.kind in _NUMBERS else self.keys).is_null()

    def _stacked(self, columns: dict[int, pl.Series]) -> pl.Series:
        def part(source: int, given: Input) -> pl.DataFrame:
            column = columns[source] if source in columns else pl.repeat(None, given.frame.height, eager=True)
            return column.to_frame("value")

        return pl.concat([part(*each) for each in enumerate(self.run.inputs)], how="vertical_relaxed").to_series()


def fields(run: Job | Result) -> list[Field]:
    """All but the ids, each under its header in the first table that has it."""
    groups: dict[tuple[str | None, str | None], dict[int, str]] = {}
    for key, source, header in _columns(run):
        groups.setdefault(key, {})[source] = header
    named: dict[str, Field] = {}
    for (attribute, _), headers in groups.items():
        source, name = min(headers.items())
        while name in named:
            name += f" ({run.inputs[source].name})"
        named[name] = Field(run, name, headers, run.table.attribute(attribute) if attribute else None)
    return list(named.values())


def standardised(kind: str, text: pl.Series) -> pl.Series:
    standard: pl.Series | None = hooks().barm_standardise(kind=kind, values=text, counts=None, statistics=None)
    return text if standard is None else standard


def _columns(run: Job | Result) -> Iterator[tuple[tuple[str | None, str | None], int, str]]:
    """Each column's attribute and, unless it is the whole of that, its header: columns equal in both are one field."""
    for source, (given, plan) in enumerate(zip(run.inputs, run.plan.sources, strict=True)):
        for header in given.flat(plan.headers).frame.columns:
            owners = [name for name, headers in plan.columns.items() if header in headers]
            if header != plan.id or owners:
                attribute = owners[0] if owners else None
                is_whole = attribute is not None and len(plan.columns[attribute]) == 1
                yield (attribute, None if is_whole else header), source, header


def _flat(column: pl.Series) -> pl.Series:
    return column.list.join(", ").replace("", None) if column.dtype == pl.List else column


def _hashed(text: pl.Series) -> pl.Series:
    return text.hash().set(text.is_null(), None)
