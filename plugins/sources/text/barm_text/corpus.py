"""Documents with their mentions, and the table of distinct spellings that follows from them."""

import os
from pathlib import Path
from typing import Any, Self

import polars as pl
from attrs import frozen

from barm_core import BarmError, Input, slices

from .conll import read_conll
from .documents import Documents, read_documents
from .folders import CONLL_ENDINGS
from .recognising import recognise
from .spans import read_spans
from .split_names import whole_names

WINDOW = 25  # words kept on each side of a mention
_REACH = 20 * WINDOW  # characters in which they are sought
_BATCH = 10_000  # mentions whose surroundings are held at once
_WORD = r"\p{Han}|[\w--\p{Han}]+"


@frozen(eq=False)
class Corpus:
    """`mentions` has a row per occurrence of a name: `doc_id`, `start`, `end`, `text` and `type`."""

    documents: Documents
    mentions: pl.DataFrame

    @classmethod
    def read(cls, documents: Any, spans: Any = None, *, conll: bool = False, recogniser: str | None = None) -> Self:
        """The mentions come from one of `spans`, the documents' CoNLL tags and a `recogniser`."""
        path = Path(documents) if isinstance(documents, str | os.PathLike) else None
        conll = conll or (path is not None and path.suffix.lower() in CONLL_ENDINGS)
        if (spans is not None) + conll + bool(recogniser) != 1:
            raise BarmError(
                "say where the names are, in one way: --spans FILE, --conll, or --recogniser MODEL "
                "with a model such as dslim/bert-base-NER"
            )
        if conll:
            if path is None:
                raise BarmError("CoNLL tags are read from a file or folder; give its path")
            return cls(*read_conll(path))
        texts = read_documents(documents)
        if recogniser:
            return cls(texts, recognise(texts, os.fspath(recogniser)))
        return cls(*read_spans(Input.read(spans, "the spans"), texts))

    def spellings(self, min_frequency: int = 1) -> pl.DataFrame:
        """See `barm_text.spellings`."""
        mentions = self.mentions.sort(pl.all()).unique(["doc_id", "start", "end"], keep="last", maintain_order=True)
        parts = slices(len(mentions), len(mentions) // _BATCH + 1)
        around = pl.concat(self._around(mentions[part]) for part in parts)
        mentions = mentions.with_columns(
            around["contexts"], name=whole_names(mentions, around["after"]), number=pl.col("doc_id").rank("dense")
        )
        table = mentions.group_by("text").agg(
            pl.len().cast(pl.Int64).alias("count"),
            pl.col("type").drop_nulls().mode().min(),
            "contexts",
            documents=pl.col("number").unique().sort().cast(pl.String),
            name=pl.col("name").mode().min(),
        )
        return table.filter(pl.col("count") >= min_frequency).sort("count", "text", descending=[True, False])

    def _around(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Each mention's context, and the word after it, with any space before that."""
        spans = [(self.documents[doc_id], start, end) for doc_id, start, end, *_ in mentions.iter_rows()]
        sides = {
            "before": [text[max(start - _REACH, 0) : start] for text, start, _ in spans],
            "after": [text[end : end + _REACH] for text, _, end in spans],
        }
        before, after = (pl.col(side).str.extract_all(_WORD).list for side in sides)
        contexts = before.tail(WINDOW).list.join(" ") + " <> " + after.head(WINDOW).list.join(" ")
        return pl.DataFrame(sides, dict.fromkeys(sides, pl.String)).select(
            contexts=contexts.str.strip_chars(), after=pl.col("after").str.extract(r"^(\s{0,2}\w*)")
        )


def spellings(
    documents: Any, spans: Any = None, *, conll: bool = False, recogniser: str | None = None, min_frequency: int = 1
) -> pl.DataFrame:
    """A row per distinct spelling that occurs at least `min_frequency` times, the commonest first.

    `documents` is JSON Lines, a table or frame (`id`, `text`), a text or CoNLL file, or a folder. `spans` is a table or
    frame of `doc_id`, `start`, `end` and perhaps `text` and `type`. The columns are:

    - `text`: the spelling, which is also its id;
    - `count`: how often it occurs;
    - `type`: its commonest type, or null;
    - `contexts`: for each occurrence, the 25 words on each side, with `<>` between them;
    - `documents`: a number for each document that it occurs in;
    - `name`: the spelling with its other part, if it is most often a part of a name that was cut in two.
    """
    return Corpus.read(documents, spans, conll=conll, recogniser=recogniser).spellings(min_frequency)
