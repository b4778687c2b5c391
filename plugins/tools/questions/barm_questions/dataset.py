"""What there is to label: the records of tables, or the spellings in a corpus.

A *member* is an input row, numbered across all the inputs. Identical members share one *row* of the job's table.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from attrs import asdict, evolve, frozen

import barm_core as barm
from barm_core import BarmError, Rows

from .fingerprints import Fingerprints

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

    def copies_among(self, ids: Collection[str]) -> frozenset[str]:
        """Those of these ids whose record is identical to that of another of them."""
        named = self.table.members.filter(pl.col("id").is_in(list(ids)))
        return frozenset(named.filter(pl.col("row").is_duplicated())["id"])

    def separating(self, ids: Collection[str]) -> Self:
        """With a row of its own for each of these identical records, as in a run whose labels name them."""
        job = self.job
        return evolve(self, job=evolve(job, table=barm.stack(job.inputs, job.plan, job.table.linking, ids)))

    def job_with(self, labels: barm.Labels) -> barm.Job:
        """The job afresh, as the command line would plan it with these labels."""
        return barm.Job.of(*self.job.inputs, **self._options(labels))

    def plan_with(self, labels: barm.Labels) -> barm.Plan:
        return barm.infer_plan(*self.job.inputs, **self._options(labels))

    def _options(self, labels: barm.Labels) -> dict[str, Any]:
        return asdict(self.job.options, recurse=False) | {"labels": labels, "linking": self.table.linking}

    def write(self, result: barm.Result, path: Path) -> None:
        """What `barm link`, `barm dedupe` or `barm mentions` would write."""
        if self.corpus is None:
            return result.write(path)
        from barm_text import Groups

        return barm.write(Groups(self.corpus, result).names, path)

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
        return (
            self.job.inputs[0]
            .frame["count"]
            .gather(self.members["place"].gather(self.firsts))
            .to_numpy()
            .astype(np.int32)
        )

    @cached_property
    def members(self) -> pl.DataFrame:
        """Each member's `source`, `place` in it, `row`, `id` and `name`: the id, after its file's if it is shared."""
        members = self.table.members.with_columns(place=pl.int_range(pl.len()).over("source"), name="id")
        if self.table.linking or len(self.sources) == 1:
            return members
        qualified = pl.Series(self.sources).gather(members["source"]) + ":" + members["id"]
        return members.with_columns(name=qualified.zip_with(members["id"].is_duplicated(), members["id"]))

    @cached_property
    def firsts(self) -> pl.Series:
        """For each row, the member that labels name it by."""
        members = self.table.members.with_row_index("member").sort("row", "id", "source")
        return members.unique("row", keep="first", maintain_order=True)["member"]

    @cached_property
    def ids(self) -> pl.Series:
        """Each row's id as a labels file has it."""
        return self.members["name"].gather(self.firsts)

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.job.inputs, self.job.plan, self.table.linking)

    @cached_property
    def weights(self) -> dict[str, float]:
        """How much each compared attribute can sway a score, by the plan's priors."""
        weights: dict[str, float] = defaultdict(float)
        for each in self.job.plan.comparisons:
            for name in each.attributes:
                weights[name] += (each.prior.agreement + each.prior.conflict) / len(each.attributes)
        return dict(weights)

    def describe(self, row: int) -> dict[str, str]:
        """What a labeller needs to see of a row, by heading, as the input has it. Its id is in `ids`."""
        return self.describe_member(self.firsts[row])

    def describe_member(self, member: int) -> dict[str, str]:
        """The columns that count most come first."""
        source, place = self.members["source"][member], self.members["place"][member]
        given, plan = self.job.inputs[source], self.job.plan.sources[source]
        record = barm.Input(given.name, given.frame.slice(place, 1)).flat(plan.headers)
        if self.corpus is not None:
            name, count, type_ = record.frame.select("text", "count", "type").row(0)
            return {"name": name, "type": type_ or "", "count": f"{count:,}", **dict(_passages(self.corpus, name))}
        weightiest = sorted(plan.columns, key=lambda name: -self.weights.get(name, 0))
        shown = {name: _cells(record, plan.columns[name]) for name in weightiest}
        used = {plan.id, *(column for own in plan.columns.values() for column in own)}
        return shown | {name: _cells(record, (name,)) for name in record.frame.columns if name not in {*used, *shown}}

    def is_compared(self, heading: str) -> bool:
        """Whether a difference under this heading of `describe` is evidence."""
        return heading in (("name", "type") if self.corpus else self.weights)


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
