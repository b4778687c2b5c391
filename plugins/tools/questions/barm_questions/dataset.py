"""What there is to label: the records of tables, or the spellings in a corpus."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from attrs import frozen

import barm_core as barm
from barm_core import BarmError, Rows

if TYPE_CHECKING:
    from barm_text import Corpus

_PROSE = 100  # characters in a column's mean value
_AROUND = 70  # characters shown on each side of a mention
_EXAMPLES = 3


@frozen(eq=False, slots=False)
class Dataset:
    """The measures of strings read the attributes `compared`, and those of context the attributes `contexts`."""

    job: barm.Job
    compared: tuple[str, ...]
    contexts: tuple[str, ...] = ()
    corpus: "Corpus | None" = None

    @classmethod
    def read(cls, *data: Any, column: Any = (), dedupe: bool = False, min_frequency: int = 1, **options: Any) -> Self:
        """Documents if `spans`, `conll` or `recogniser` says where their names are, and otherwise tables."""
        names = {name: options.pop(name, None) for name in ("spans", "conll", "recogniser")}
        is_text = any(isinstance(each, str | Path) and Path(each).suffix.lower() == ".conll" for each in data)
        if not is_text and all(way is None or way is False for way in names.values()):
            if min_frequency > 1:
                raise BarmError("--min-frequency is for names in text; leave it out, or add --spans")
            return cls.of_tables(*data, column=column, linking=False if dedupe else None, **options)
        if len(data) != 1 or column or any(options.get(name) for name in ("id", "ignore", "match")):
            raise BarmError("names in text come from one file or folder; leave out the options for tables' columns")
        if "text" not in barm.installed("hooks"):
            barm.load("command", "mentions")  # raises, saying how to install it
        from barm_text import Corpus

        corpus = Corpus.read(data[0], names["spans"], conll=bool(names["conll"]), recogniser=names["recogniser"])
        return cls.of_corpus(corpus, min_frequency, **options)

    @classmethod
    def of_tables(cls, *tables: Any, column: Any = (), **options: Any) -> Self:
        """With no `column`, whole records are compared, less any prose. `options` are those of `barm.Job.of`."""
        job = barm.Job.of(*tables, **options)
        known = {each: name for source in job.plan.sources for name, own in source.columns.items() for each in own}
        chosen = job.table.chosen([known.get(name, name) for name in ([column] if isinstance(column, str) else column)])
        short = tuple(name for name in chosen if _mean_length(job.table.text(name)) <= _PROSE)
        return cls(job, chosen if column or not short else short)

    @classmethod
    def of_corpus(cls, corpus: "Corpus", min_frequency: int = 1, **options: Any) -> Self:
        import barm_text

        return cls(barm_text.job(corpus.spellings(min_frequency), **options), ("text",), ("contexts",), corpus)

    @property
    def table(self) -> barm.Table:
        return self.job.table

    @property
    def sources(self) -> list[str]:
        return [given.name for given in self.job.inputs]

    @cached_property
    def texts(self) -> pl.Series:
        """What the measures of strings read in each row."""
        return self.table.text(*self.compared).fill_null("")

    @cached_property
    def frequencies(self) -> Rows:
        """How often each spelling occurs, or how many records each row stands for."""
        if self.corpus is None:
            return self.table.counts
        return self.job.inputs[0].frame["count"].gather(self._members["place"]).to_numpy().astype(np.int32)

    @cached_property
    def ids(self) -> pl.Series:
        """Each row's id as a labels file has it: after its file's name, where another file has the same id."""
        members = self._members
        if self.table.linking or len(self.sources) == 1:
            return members["id"]
        named = pl.Series(self.sources).gather(members["source"]) + ":" + members["id"]
        return named.zip_with(members["shared"], members["id"])

    def describe(self, row: int) -> dict[str, str]:
        """What a labeller needs to see of a row, by heading, as the input has it. Its id is in `ids`."""
        source, place = self._members["source"][row], self._members["place"][row]
        given, plan = self.job.inputs[source], self.job.plan.sources[source]
        record = barm.Input(given.name, given.frame.slice(place, 1)).flat(plan.headers)
        if self.corpus is not None:
            name, count, type_ = record.frame.select("text", "count", "type").row(0)
            return {"name": name, "type": type_ or "", "count": f"{count:,}", **dict(_passages(self.corpus, name))}
        shown = {name: _cells(record, own) for name, own in plan.columns.items()}
        used = {plan.id, *(column for own in plan.columns.values() for column in own)}
        return shown | {name: _cells(record, (name,)) for name in record.frame.columns if name not in {*used, *shown}}

    def is_compared(self, heading: str) -> bool:
        """Whether a difference under this heading of `describe` is evidence."""
        return heading in (("name", "type") if self.corpus else self.table.chosen())

    @cached_property
    def _members(self) -> pl.DataFrame:
        """For each row, the record that names it, and that record's `place` in its source."""
        members = self.table.members.with_columns(
            place=pl.int_range(pl.len()).over("source"), shared=pl.col("id").is_duplicated()
        )
        return members.sort("row", "id", "source").unique("row", keep="first", maintain_order=True)


def _mean_length(values: pl.Series) -> float:
    return float(values.str.len_chars().sum()) / max(values.count(), 1)


def _cells(record: barm.Input, columns: tuple[str, ...]) -> str:
    cells = (record.text(column) for column in columns)
    return " ".join(filter(None, ((cell.list.join("; ") if cell.dtype == pl.List else cell)[0] for cell in cells)))


def _passages(corpus: "Corpus", name: str) -> Iterator[tuple[str, str]]:
    """A few of its mentions, from different documents where it has them."""
    mentions = corpus.mentions.filter(text=name).select("doc_id", "start", "end").unique().sort(pl.all())
    mentions = mentions.sort(pl.int_range(pl.len()).over("doc_id"), maintain_order=True).head(_EXAMPLES)
    for number, (doc_id, start, end) in enumerate(mentions.iter_rows(), 1):
        text = corpus.documents[doc_id]
        before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
        before = re.sub(r"^(\S{,20}\s)?", "…", before, count=1) if start > _AROUND else before
        after = re.sub(r"(\s\S{,20})?\Z", "…", after, count=1) if end + _AROUND < len(text) else after
        yield f"mention {number}", f"{before}⟦{name}⟧{after}"
