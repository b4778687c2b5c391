"""Which given names stand for which, and how likely: the `nicknames` package's table and a user's own."""

import functools
from typing import Any, Self

import nicknames
import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import BarmError, Counts, Input, Rows, Scores

LIKELIEST, LEAST_LIKELY = 0.95, 0.6
_PER_RIVAL = 0.05  # what a nickname loses for each further name that it stands for
_LINK = ["one", "other"]


@frozen(eq=False)
class Nicknames:
    """Links between spellings. Each linked spelling has a number from 1, and each link a key made of two numbers."""

    numbers: NDArray[np.int64]
    links: NDArray[np.int64]
    likelihoods: Scores

    @classmethod
    def among(cls, spellings: textkit.Values, own: Any = None, usual: float | None = None, fellow: float = 0) -> Self:
        """`own` is the user's table, whose likelihoods hold over ours. `usual` replaces all of ours by one.

        Two nicknames of one name are linked with the likelihood `fellow`.
        """
        numbers, links, likelihoods = (_standard_links if own is None else _links)(own, usual, fellow)
        return cls(np.append(numbers.of(spellings.seen.keys), 0), links, likelihoods)

    def likelihood(self, one: Rows, other: Rows) -> Scores:
        """That two spellings, given by their codes, are one name. 0 if they are not linked or either is missing."""
        number, other_number, found = self.numbers.take(one), self.numbers.take(other), np.zeros(len(one), np.float32)
        listed = np.flatnonzero((number * other_number != 0) & (one != other))
        wanted = number[listed] << 32 | other_number[listed]
        places = np.searchsorted(self.links, wanted).clip(max=len(self.links) - 1)
        found[listed] = self.likelihoods[places] * (self.links[places] == wanted)
        return found


def _links(own: Any, usual: float | None, fellow: float) -> tuple[Counts, NDArray[np.int64], Scores]:
    listed = [(name, short) for name, shorts in nicknames.NickNamer().nickname_lookup.items() for short in shorts]
    pairs = pl.DataFrame(listed, ["name", "nickname"], orient="row").with_columns(given=pl.lit(None, pl.Float64))
    if own is not None:
        pairs = pairs.extend(_read(own))
    spellings = textkit.Values.of("", pl.concat([pairs["name"], pairs["nickname"]]))
    name, nickname = spellings.codes.reshape(2, -1).astype(np.int64) + 1
    # The package also lists names under their nicknames, and William is no fellow of Robert's for being under Bill.
    shortens = pl.col("nickname").str.len_chars() <= pl.col("name").str.len_chars()
    pairs = pairs.select("given", shortens=shortens, one=name, other=nickname).filter(pl.min_horizontal(_LINK) > 0)
    rivals = pl.col("one").n_unique().over("other") - 1
    ours = (LIKELIEST - _PER_RIVAL * rivals).clip(LEAST_LIKELY) if usual is None else pl.lit(usual)
    links = pairs.with_columns(ours=ours)
    if fellow:
        fellows = pairs.filter("shortens", pl.col("given").ne_missing(0)).select(_LINK)
        fellows = fellows.join(fellows, on="one").select(one="other_right", other="other", ours=fellow)
        links = pl.concat([links, fellows], how="diagonal")
    both_ways = pl.concat([links, links.rename({"one": "other", "other": "one"})], how="diagonal")
    best = (
        both_ways.group_by(link=pl.col("one") * 2**32 + pl.col("other"))
        .agg(likelihood=pl.col("given").max().fill_null(pl.col("ours").max()).cast(pl.Float32))
        .sort("link")
    )
    numbers = Counts(spellings.seen.keys, np.arange(1, len(spellings.texts) + 1), 0)
    return numbers, best["link"].to_numpy(), best["likelihood"].to_numpy()


_standard_links = functools.cache(_links)


def _read(own: Any) -> pl.DataFrame:
    table = Input.read(own, "the nickname table")
    table = Input(table.name, table.frame.rename(lambda column: column.strip().lower()))
    pairs = pl.DataFrame([table.text("name"), table.text("nickname")])
    if "likelihood" not in table.frame.columns:
        return pairs.with_columns(given=pl.lit(None, pl.Float64))
    written = table.text("likelihood")
    given = written.str.replace(",", ".").cast(pl.Float64, strict=False)
    if len(wrong := written.filter(written.is_not_null() & ~given.is_between(0, 1).fill_null(False))):
        raise BarmError(f"{table.name} has the likelihood {wrong[0]!r}; write a number from 0 to 1, or leave it blank")
    return pairs.with_columns(given=given)
