"""Amounts with units in lower-case text, such as 0.5kg, 6 x 330 ml and pack of 12."""

import functools
import re
from typing import NamedTuple

import polars as pl

from .lexicon import LEXICON, word_list


class _Unit(NamedTuple):
    scale: int
    size: float


_SCALES = LEXICON["scales"]
_UNITS = {
    spelling: _Unit(number, size)
    for number, scale in enumerate(_SCALES)
    for size, spellings in scale["units"]
    for spelling in spellings.split(", ")
}
_DOUBTFUL, _CONTENTS = word_list("doubtful_units"), word_list("contents")
_COUNTED = dict.fromkeys(_CONTENTS, _UNITS["pack"])
_NUMBER = r"[0-9]{1,3}(?:,[0-9]{3})+|[1-9]/[1-9][0-9]?|[0-9]{1,9}(?:[.,][0-9]{1,6})?|\.[0-9]{1,6}"


def _any(spellings: list[str]) -> str:
    longest_first = sorted(spellings, key=len, reverse=True)
    return "|".join(word.replace(".", r"\.") + r"(?-u:\b)" * word[-1].isalpha() for word in longest_first)


_SPACED = _any([unit for unit in [*_UNITS, *_COUNTED] if unit not in _DOUBTFUL])
_AMOUNT = rf"(?:{_NUMBER})(?:[ -]?(?:{_SPACED})|{_any(_DOUBTFUL)})"
_BEFORE = r"^|[ (\[+:;*]|[a-z][,/]|[0-9]-| -"  # so that the end of a code, such as kx-500g, is no amount
_FOUND = f"(?:{_BEFORE}){_AMOUNT}"  # with no groups, which would make the search several times as slow
_PACK_OF = r"(?-u:\b)(?:pack|box|set|case) of ([0-9]{1,4})(?-u:\b)"
_MULTIPACK = rf"(^|[ (])([0-9]{{1,3}}) ?[x×] ?((?:{_NUMBER}) ?(?:{_any(['g', 'kg', 'ml', 'cl', 'l', 'oz'])}))"
_PARTS = re.compile(rf"^({_BEFORE})({_NUMBER})[ -]?([^0-9]+)$")
_REMEMBERED = 2**15  # amounts as written, which recur in every batch of a column


def standard_quantities(texts: pl.Series) -> pl.Series:
    """Each amount in the largest unit that makes it whole: 0.5 kg as 500g, and 1000 ml as 1l."""
    texts = _with_packs(texts)
    respelt = {
        f"\0{found}\0": _respelt(found) for found in texts.str.extract_all(_FOUND).explode().drop_nulls().unique()
    }
    changing = [found[1:-1] for found, spelt in respelt.items() if found[1:-1] != spelt]
    if not changing:
        return texts
    places = texts.str.contains_any(changing).arg_true()
    marked = texts.gather(places).str.replace_all(_FOUND, "\0${0}\0")
    return texts.clone().scatter(places, marked.str.replace_many(respelt))


def quantities(texts: pl.Series) -> pl.DataFrame:
    """A row per amount: the `place` of its text, its `dimension`, its `amount`, and the `scale` of its unit.

    Amounts of one dimension are in one unit. Those of different scales, such as pounds and grams, are often rounded.
    """
    found = _with_packs(texts).str.extract_all(_FOUND).to_frame("written").with_row_index("place")
    found = found.explode("written").drop_nulls()
    read = [(written, *_read(written)[1:]) for written in found["written"].unique()]
    known = pl.DataFrame(
        [(written, _SCALES[unit.scale]["dimension"], amount, unit.scale) for written, amount, unit in read],
        {"written": pl.String, "dimension": pl.String, "amount": pl.Float64, "scale": pl.Int32},
        orient="row",
    )
    return found.join(known, on="written", maintain_order="left").drop("written")


def without_quantities(texts: pl.Series) -> pl.Series:
    return _with_packs(texts).str.replace_all(_FOUND, " ")


def _with_packs(texts: pl.Series) -> pl.Series:
    """Pack of 6 and 6 x 330ml, written with a unit like any other amount."""
    places = texts.str.contains("[0-9] ?[x×]| of [0-9]").arg_true()  # several times as quick as the full patterns
    if places.is_empty():
        return texts
    packs = (
        texts.gather(places).str.replace_all(_PACK_OF, "${1} pack").str.replace_all(_MULTIPACK, "${1}${2} pack ${3}")
    )
    return texts.clone().scatter(places, packs)


@functools.lru_cache(_REMEMBERED)
def _read(found: str) -> tuple[str, float, _Unit]:
    """What stands before the amount, the amount, and its unit."""
    before, number, spelling = _PARTS.findall(found)[0]
    if re.fullmatch(r"[1-9][0-9]*(,[0-9]{3})+", number):
        number = number.replace(",", "")
    above, _, below = number.replace(",", ".", 1).replace(",", "").partition("/")
    unit = _UNITS.get(spelling) or _COUNTED[spelling]
    return before, round(float(above) / float(below or 1) * unit.size, 12), unit


@functools.lru_cache(_REMEMBERED)
def _respelt(found: str) -> str:
    before, amount, unit = _read(found)
    if found.endswith((*_CONTENTS, "%")) or before[:1].isdigit():  # the end of a range keeps the unit of its start
        return found
    ways = [(round(amount / size, 7), spellings.partition(",")[0]) for size, spellings in _SCALES[unit.scale]["units"]]
    number, spelling = next((way for way in ways if way[0] >= 1 and way[0].is_integer()), max(ways))
    return f"{before}{number:.12g}{spelling}"
