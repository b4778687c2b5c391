"""A corpus's spellings in groups, each under a canonical name."""

from functools import cached_property
from typing import Any

import polars as pl
from attrs import frozen

from barm_core import Result, hooks

from .corpus import Corpus
from .planning import job
from .short_forms import in_their_documents


@frozen(eq=False, slots=False, repr=False)
class Groups:
    """`result` is the deduplication of the spellings, with its plan, model, matrices and `explain`."""

    corpus: Corpus
    result: Result

    @cached_property
    def names(self) -> pl.DataFrame:
        """A row per spelling, group by group: `text`, `cluster`, `count`, `canonical`, `type`, `score`, `review`."""
        names: pl.DataFrame = self.result.entities.with_columns(canonical=_canonical().over("cluster"))
        columns = "text", "cluster", "count", "canonical", "type", "score", "review"
        return names.select(columns).sort("cluster", maintain_order=True)

    @cached_property
    def mentions(self) -> pl.DataFrame:
        """Every mention, in order, with its `cluster` and `canonical`: null if its spelling was too rare.

        They are its spelling's, unless it is short for another name in its document.
        """
        groups = self.names.select("text", "cluster", "canonical")
        mentions = self.corpus.mentions.join(groups, on="text", how="left", maintain_order="left")
        return in_their_documents(mentions, self.result.options.labels.pairs.filter(verdict="non-match"))

    def _repr_html_(self) -> str | None:
        page: str | None = self.result._repr_html_()
        return page

    @cached_property
    def summary(self) -> str:
        sizes, doubts = self.names["cluster"].unique_counts(), self.names["review"].count()
        left_out = self.mentions.filter(pl.col("cluster").is_null())["text"].n_unique()
        lines = [
            f"Documents: {len(self.corpus.documents):,}. Mentions: {len(self.mentions):,}.",
            f"Spellings: {len(self.names):,}" + (f", and {left_out:,} left out as too rare." if left_out else "."),
            f"Groups: {len(sizes):,}, {(sizes > 1).sum():,} of them with more than one spelling.",
            f"Doubtful: {doubts:,}. The review column says why." if doubts else "Doubtful: none.",
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary


def mentions(
    documents: Any,
    spans: Any = None,
    *,
    conll: bool = False,
    recogniser: str | None = None,
    min_frequency: int = 1,
    **options: Any,
) -> Groups:
    """Group the spellings of the names in `documents`. It takes the keywords of `spellings` and of `barm.dedupe`."""
    hooks().barm_progress(stage="Reading", done=0, total=0)
    corpus = Corpus.read(documents, spans, conll=conll, recogniser=recogniser)
    return Groups(corpus, job(corpus.spellings(min_frequency), **options).run())


def _canonical() -> pl.Expr:
    """The commonest whole spelling, counted once for each of up to three capitalised words, so that full names win."""
    text = pl.col("text")
    is_whole = (text == pl.col("name")) & ~text.str.contains(r"[¬\u00ad\n]|--")
    weight = pl.col("count") * text.str.count_matches(r"\b\p{Lu}\p{Ll}{2}").clip(1, 3)
    is_plain = ~text.str.contains(r"^\p{Ll}|[,:;(]|['’]s$|^\P{Ll}*$")
    return text.sort_by(is_whole, weight, is_plain, -text.str.len_chars().cast(pl.Int64), text).last()
