"""A reference, prepared once, that answers one record at a time."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, Self

import polars as pl
from attrs import define, evolve, field

import barm_core as barm
from barm_core import BarmError, Calibration, Input, Model, Options, Statistics

from . import storage
from .calibrating import calibrated
from .candidates import Candidate, candidates
from .commands import NOT_FOR_AN_INDEX
from .headers import as_text, of_records, plain
from .ranking import check_top
from .reference import Reference

Record = Mapping[str, Any]


@define(eq=False, repr=False)
class Index:
    """Threads may look records up, and add them, at the same time."""

    reference: Reference
    _adding: threading.Lock = field(init=False, factory=threading.Lock)

    @classmethod
    def build(cls, table: Any, **options: Any) -> Self:
        """Prepare a path or a frame. The keywords are those of `barm_core.link` that choose columns, plan or model."""
        for name in NOT_FOR_AN_INDEX:
            if options.get(name) is not None:
                raise BarmError(
                    f"an index takes no --{name.replace('_', '-')}; give it to `barm link --save-model`, "
                    "and that model to the index with --model"
                )
        chosen = Options(**options)
        given = Input.read(table, "the reference", **chosen.reading(1)[0])
        model = _model(given, chosen)
        barm.check_installed(model.plan)
        reference = Reference.prepare(given, model)
        return cls(reference if chosen.model or chosen.plan else calibrated(reference))

    @classmethod
    def of(cls, reference: Any, **options: Any) -> Self:
        """Load a saved index, or else build one."""
        if not storage.is_index(reference):
            return cls.build(reference, **options)
        refuse(options)
        return cls.load(reference)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(storage.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole index, with the records added, or nothing."""
        storage.save(self.reference, path)

    def __len__(self) -> int:
        return len(self.reference)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} records, by {', '.join(self.reference.compared)}>"

    def lookup(
        self, record: Record | str, *, top: int | None = None, threshold: float | None = None
    ) -> list[Candidate]:
        """A list with the record's match, or an empty one. With `top`, that many candidates, best first.

        The record may have only some of the columns. A text stands for the name of the thing.
        """
        return self.lookup_each([record], top=top, threshold=threshold)[0]

    def lookup_each(
        self, records: Sequence[Record | str], *, top: int | None = None, threshold: float | None = None
    ) -> list[list[Candidate]]:
        """What `lookup` says of each record, many times faster than one by one."""
        if isinstance(records, str | Mapping) or hasattr(records, "columns"):
            raise BarmError(
                f"`lookup_each` takes a list of records, not a {type(records).__name__}; "
                "use `index.lookup(record)` for one, and `lookup(rows, index)` for a table"
            )
        check_top(top)
        reference = self.reference
        threshold = reference.model.plan.threshold if threshold is None else Options(threshold=threshold).threshold
        if not len(records):
            return []
        with barm.threads_up_to(1 + len(records) // 1000):
            return candidates(reference, reference.compare(of_records(records, reference), top), top, threshold or 0)

    def add(self, records: Any) -> None:
        """Make a record, a list of them or a table findable at once. If the reference has ids, each needs a new one."""
        records = [records] if isinstance(records, Mapping) else records
        if isinstance(records, list) and all(isinstance(record, Mapping) for record in records):
            records = pl.DataFrame([dict(record) for record in records], infer_schema_length=None, strict=False)
        given = Input.read(records, "the new records")
        if given.frame.height:
            with self._adding, barm.threads_up_to(1 + given.frame.height // 1000):
                self.reference = self.reference.adding(_conformed(given, self.reference))


def refuse(options: Mapping[str, Any], *allowed: str) -> None:
    for name, value in options.items():
        if name not in allowed and not (value is None or value is False or (isinstance(value, tuple) and not value)):
            raise BarmError(f"an index has its plan already; leave out --{name.replace('_', '-')}, or name the table")


def _model(given: Input, options: Options) -> Model:
    """A saved model, whose last source is the reference, or else the priors of a plan for the reference alone."""
    model = options.model
    if plan := model.plan if model else options.plan:
        options = evolve(options, model=None, plan=evolve(plan, sources=plan.sources[-1:]))
    plan = barm.plan_for(options, [given], False)
    if model:
        return evolve(model, plan=plan)
    matcher = barm.load("record matcher", plan.record_matcher.plugin, **plan.record_matcher.options)
    return Model(plan, Statistics(), matcher, Calibration((1.0, 1.0), trust=0))


def _conformed(given: Input, reference: Reference) -> pl.DataFrame:
    """New records with the reference's columns and types, and with ids that are free."""
    schema, columns = reference.records.settled.schema, {}
    own = {plain(header): header for header in schema}
    for column in given.frame:
        if (header := own.get(plain(column.name))) is None:
            raise barm.unknown(f"column in {reference.name} named", column.name, schema)
        try:
            is_text = schema[header] in (pl.String, pl.Null) and column.dtype != pl.String
            columns[header] = pl.Series(map(as_text, column), dtype=pl.String) if is_text else column
            columns[header] = columns[header].cast(pl.String if schema[header] == pl.Null else schema[header])
        except pl.exceptions.PolarsError as error:
            raise BarmError(
                f"{header!r} holds {schema[header]} in {reference.name}; give values of that type"
            ) from error
    blank = pl.repeat(None, given.frame.height, eager=True)
    frame = pl.DataFrame({header: columns.get(header, blank.cast(kind)) for header, kind in schema.items()})
    if column_name := reference.source.id:
        if Input(given.name, frame).text(column_name).has_nulls():
            raise BarmError(f"a new record needs an id; give it a value for {column_name!r}")
        Input(given.name, frame).ids(column_name)  # refuses one that is given twice
        known, new = (
            Input("", rows).flat([column_name]).frame[column_name] for rows in (reference.records.whole, frame)
        )
        if len(taken := known.filter(known == new[0] if len(new) == 1 else known.is_in(new.implode()))):
            raise BarmError(f"{reference.name} already has the id {taken[0]!r}; give the new record another")
    return frame
