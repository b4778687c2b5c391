"""How much of one name the other accounts for, word by word, however it shortens or misspells them."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import polars as pl
from attrs import evolve, frozen

import barm_textkit as textkit
from barm_core import Coded, Compare, Counts, Mask, Rows, Scores, Statistics, Table

from .counterparts import SHORT_WORD, Counterparts, Found
from .scoring import on_rows, remembering

_CONNECTIVES = ["and", "for", "the", "with", "der", "des", "les", "und", "van", "von"]
_QUALIFIER = 1 + 2**-6  # counts as one word, and still shows in a sum
_SWAP = np.array([1, 1, 1, 0.3, 0])  # what a swap counts for, by the number of words left over
_WITHIN = r"@| (?i:at) | \| "


@frozen
class CoveredWords:
    """The idf-weighted share of a text's words that have a counterpart in the other, for the text with less of them.

    A counterpart is the same word, a misspelling, a shortening (univ, mgmt), an acronym, or words run together.
    `of = "better"` takes the other text's share, which forgives added words.
    """

    of: Literal["worse", "better"] = "worse"

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags = textkit.words(table, attributes)
        weights, find = textkit.idf(bags.counts(statistics)), _counterparts(table, attributes)

        def score(one: Rows, other: Rows) -> Scores:
            lacking, whole = find(one, other).lacking(weights, partly=True)
            shares = 1 - lacking / whole
            return np.asarray(shares.min(axis=0) if self.of == "worse" else shares.max(axis=0))

        return on_rows(bags.codes, score)


@frozen
class TellingWords:
    """Tversky's index of the words with a counterpart: shared / (shared + 1/2 + 3/4 swapped + 1/4 added).

    A word's rarity runs from 0 to 1. A shared word weighs its rarity squared, and one without a
    counterpart its rarity: those of the text that has less of them are swapped, and the other's are added.
    Unlike a cosine, it is low for equal names of common words.
    """

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags, find = textkit.words(table, attributes), _counterparts(table, attributes)
        rarity = textkit.rarity(bags.counts(statistics))
        squared = rarity**2

        def score(one: Rows, other: Rows) -> Scores:
            found = find(one, other)
            (short, whole), lacking = found.lacking(squared, partly=True), found.lacking(rarity, partly=True)[0]
            shared = np.maximum((whole - short).min(axis=0), 0)
            return np.asarray(shared / (shared + 0.5 + 0.75 * lacking.min(axis=0) + 0.25 * lacking.max(axis=0)))

        return on_rows(bags.codes, score)


@frozen
class SwappedWords:
    """0 if two names are alike but for a word of each, as in Erickson Dental and Erickson Motors, and 1 if not.

    The swap counts for less with a third word left over, and in names of over six words. A small number or one of the
    `qualifiers` counts as a swap if only one name has it. In a link, words that only one table uses are its style.
    """

    qualifiers: tuple[str, ...] = ()

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        bags = textkit.words(table, attributes)
        spelt = pl.Series(bags.vocabulary.to_list(), dtype=pl.String)
        qualifies = (spelt.is_in(self.qualifiers) | spelt.str.contains("^[2-9]$")).to_numpy()
        tells = (spelt.str.contains("^[a-z]{3,}$") & ~spelt.is_in(_CONNECTIVES)).to_numpy() | qualifies
        tells &= ~_of_one_side(table, bags, statistics)
        weights = (tells * np.where(qualifies, _QUALIFIER, 1)).astype(np.float32)
        brevity, find = np.interp(np.diff(bags.offsets), [6, 9], [1, 0]), _counterparts(table, attributes)

        def score(one: Rows, other: Rows) -> Scores:
            brief, lacking = np.minimum(brevity.take(one), brevity.take(other)), np.zeros((2, len(one)), np.float32)
            # Long texts score 1 anyway. Where they are few, all pairs are asked, which `covered_words` then shares.
            asked = np.flatnonzero(brief) if 2 * np.count_nonzero(brief) < len(brief) else slice(None)
            lacking[:, asked] = find(one[asked], other[asked]).lacking(weights, partly=False)[0]
            words = np.floor(lacking)
            pointed = (words.min(axis=0) > 0) | (lacking.sum(axis=0) == _QUALIFIER)
            return np.asarray(1 - pointed * brief * _SWAP.take(words.sum(axis=0, dtype=int), mode="clip"))

        return on_rows(bags.codes, score)


@frozen
class SameSite:
    """0 if two names are of different places on one site, or of one body's different sites, and otherwise missing.

    The first is a part before `@`, `at` or `|` that the other name lacks: Cafe @ Harl Tower is not Harl Tower. The
    second is a part after a comma that each has and the other lacks: Kestrel Tools, Dunwick and Kestrel Tools, Harl.
    Words of up to three letters do not count.
    """

    @textkit.any_alternative
    def prepare(self, table: Table, attributes: tuple[str, ...], statistics: Statistics) -> Compare:
        names = table.coded(*attributes)
        is_within, has_tail = names.values.str.contains(_WITHIN), names.values.str.contains(",", literal=True)
        if not (is_within | has_tail).any():
            return lambda left, right: np.full(len(left), np.nan, np.float32)
        heads = _part(names, is_within, lambda names: names.str.extract(f"^(.+?)(?:{_WITHIN})"))
        tails = _part(names, has_tail, lambda names: names.str.splitn(",", 2).struct[1])
        bags, parts = (
            textkit.words(table, attributes),
            textkit.words_of(textkit.Values.of("", Coded.stacked([heads, tails]))),
        )
        counterparts, wholes = Counterparts.of(_with_parts(bags, parts)), bags.codes
        within, where = np.where(parts.codes < 0, -1, parts.codes + len(bags.offsets) - 1).reshape(2, -1)
        tells = (np.diff(bags.vocabulary.offsets) > SHORT_WORD).astype(np.float32)

        def lacks(part: Rows, whole: Rows) -> Mask:
            found, asked = np.zeros(len(part), bool), np.flatnonzero((part | whole) >= 0)
            lacking, weight = counterparts.find(part[asked], whole[asked]).lacking(tells, partly=False)[:, 0]
            found[asked] = (lacking == weight) & (weight > 0)
            return found

        def compare(left: Rows, right: Rows) -> Scores:
            ends = [(left, wholes.take(right)), (right, wholes.take(left))]
            inner = np.any([lacks(within.take(own), other) for own, other in ends], axis=0)
            elsewhere = np.all([lacks(where.take(own), other) for own, other in ends], axis=0)
            return np.where(inner | elsewhere, 0, np.nan).astype(np.float32)

        return compare


def _part(names: Coded, has_one: pl.Series, cut: Callable[[pl.Series], pl.Series]) -> Coded:
    """A part of each name that has one. The others share a null, since they are mostly all."""
    kept = has_one.fill_null(False).to_numpy()
    parts = pl.concat([pl.Series([None], dtype=pl.String), cut(names.values.filter(kept)).rename("")])
    return Coded(parts, (np.cumsum(kept, dtype=np.int32) * kept).take(names.codes))


def _of_one_side(table: Table, bags: textkit.Bags, statistics: Statistics) -> Mask:
    """The words that one table of a link often uses and the other hardly ever."""
    if not table.linking:
        return np.zeros(len(bags.vocabulary), bool)
    rows = table.sides[0].stop
    held = np.bincount(bags.codes[:rows] + 1, minlength=len(bags.offsets))[1:]
    tokens = bags.tokens[: bags.offsets[bags.codes[:rows].max(initial=-1) + 1]]  # values are numbered as they appear
    left = np.bincount(tokens, np.repeat(held, np.diff(bags.offsets))[: len(tokens)], len(bags.vocabulary))
    seen = ("left", left, rows), ("right", bags.seen.counts - left, len(table) - rows)
    sides = [
        statistics.counts(f"{bags.name} on the {name}", Counts(bags.seen.keys, counts.astype(np.int64), total))
        for name, counts, total in seen
    ]
    expected = [own.counts * other.total / max(own.total, 1) for own, other in (sides, sides[::-1])]
    return np.asarray((expected[0] > 5 * (sides[1].counts + 1)) | (expected[1] > 5 * (sides[0].counts + 1)))


def _counterparts(table: Table, attributes: tuple[str, ...]) -> Callable[[Rows, Rows], Found]:
    def build() -> Callable[[Rows, Rows], Found]:
        return remembering(Counterparts.of(textkit.words(table, attributes)).find)

    return table.view(("simmetrics", "counterparts", attributes), build)


def _with_parts(bags: textkit.Bags, parts: textkit.Bags) -> textkit.Bags:
    """The values of `bags` and then those of `parts`, whose words are among theirs unless a long text was cut."""
    order = np.argsort(bags.seen.keys)
    numbers = order.take(np.searchsorted(bags.seen.keys[order], parts.seen.keys), mode="clip").astype(np.int32)
    offsets = np.append(bags.offsets, bags.offsets[-1] + parts.offsets[1:])
    return evolve(bags, offsets=offsets, tokens=np.append(bags.tokens, numbers.take(parts.tokens)))
