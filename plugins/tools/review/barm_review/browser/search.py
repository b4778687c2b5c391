"""Finding records by id, row number, cluster number or any words."""

import re

import polars as pl

from barm_questions import Dataset

_PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}  # these do not decompose
_NUMBER = re.compile(r"(row|cluster)? ?#?(\d{1,10})", re.IGNORECASE)


def search(dataset: Dataset, clusters: pl.Series, query: str) -> pl.DataFrame:
    """Each `member` that is found, and what it was found `by`: id, row, cluster or words. They come in that order."""
    members = dataset.members.with_row_index("member").with_columns(cluster=clusters, line=_lines(dataset))
    qualified = pl.Series(dataset.sources).gather(members["source"]) + ":" + members["id"] if ":" in query else ""
    tests = {"id": (pl.col("id").str.to_lowercase() == query.lower()) | (qualified == query)}
    if number := _NUMBER.fullmatch(query):
        numbered = {"row": pl.col("place") + 1 == int(number[2]), "cluster": pl.col("cluster") == int(number[2])}
        tests |= {by: test for by, test in numbered.items() if by == (number[1] or by).lower()}
    if words := words_of(query):
        tests["words"] = pl.all_horizontal(pl.col("line").str.contains(word, literal=True) for word in words)
    hits = pl.concat(members.filter(test).select("member", by=pl.lit(by)) for by, test in tests.items())
    return hits.unique("member", keep="first", maintain_order=True)


def words_of(query: str) -> list[str]:
    """Punctuation parts the query's words and vanishes from the records, so O'Brien and OBrien find each other."""
    parted = pl.Series([query]).str.replace_all(r"\p{P}", " ")
    words: list[str] = folded(parted, join_digits=False)[0].split()
    return words


def folded(texts: pl.Series, join_digits: bool = True) -> pl.Series:
    """In lower case, without accents and punctuation."""
    plain = texts.str.to_lowercase().str.normalize("NFKD").str.replace_all(r"[\u0300-\u036f\p{P}]", "")
    plain = plain.str.replace_many(_PLAIN_LETTERS)
    return plain.str.replace_all(r"(\d) +(\d)", "${1}${2}") if join_digits else plain


def _lines(dataset: Dataset) -> pl.Series:
    """Each member's cells as one text."""

    def build() -> pl.Series:
        if dataset.corpus:
            return folded(dataset.job.inputs[0].text("text"))
        tables = (pl.DataFrame(map(given.text, given.frame.columns)) for given in dataset.job.inputs)
        cells = pl.col(pl.String), pl.col(pl.List(pl.String)).list.join(" ")
        whole = pl.concat_str(*cells, separator="\n", ignore_nulls=True)
        return folded(pl.concat(table.select(line=whole) for table in tables)["line"])

    return dataset.table.view("review: lines to search", build)
