"""Amounts with units in lower-case text, such as 0.5kg, 6 x 330 ml and pack of 12."""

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
_BEFORE = r"(^|[ (\[+:;*]|[a-z][,/]|[0-9]-| -)"  # so that the end of a code, such as kx-500g, is no amount
_PACK_OF = r"(?-u:\b)(?:pack|box|set|case) of ([0-9]{1,4})(?-u:\b)"
_MULTIPACK = rf"(^|[ (])([0-9]{{1,3}}) ?[x×] ?((?:{_NUMBER}) ?(?:{_any(['g', 'kg', 'ml', 'cl', 'l', 'oz'])}))"
_PARTS = re.compile(rf"\0({_NUMBER})[ -]?(\D+)\0")
_MARKED = "\0[^\0]+\0"
_MAY_HOLD_ONE = rf"[0-9](?:[ -]?(?:{_SPACED})|{_any(_DOUBTFUL)})|{_PACK_OF}"


def standard_quantities(texts: pl.Series) -> pl.Series:
    """Each amount in the largest unit that makes it whole: 0.5 kg as 500g, and 1000 ml as 1l."""
    places, marked = _marked(texts)
    written = marked.str.extract_all(_MARKED).explode().drop_nulls().unique()
    if written.is_empty():
        return texts
    return texts.clone().scatter(places, marked.str.replace_many({each: _respelt(each) for each in written}))


def quantities(texts: pl.Series) -> pl.DataFrame:
    """A row per amount: the `place` of its text, its `dimension`, its `amount`, and the `scale` of its unit.

    Amounts of one dimension are in one unit. Those of different scales, such as pounds and grams, are often rounded.
    """
    places, marked = _marked(texts)
    found = pl.DataFrame({"place": places, "written": marked.str.extract_all(_MARKED)}).explode("written").drop_nulls()
    read = [(written, *_read(written)) for written in found["written"].unique()]
    known = pl.DataFrame(
        [(written, _SCALES[unit.scale]["dimension"], amount, unit.scale) for written, amount, unit in read],
        {"written": pl.String, "dimension": pl.String, "amount": pl.Float64, "scale": pl.Int32},
        orient="row",
    )
    return found.join(known, on="written", maintain_order="left").drop("written")


def without_quantities(texts: pl.Series) -> pl.Series:
    places, marked = _marked(texts)
    return texts.clone().scatter(places, marked.str.replace_all(_MARKED, " ")) if len(places) else texts


def _marked(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The places of the texts that may hold an amount, and those texts with a null character on each side of each."""
    places = texts.str.contains(_MAY_HOLD_ONE).arg_true()
    some = texts.gather(places).str.replace_all("\0", " ", literal=True)
    some = some.str.replace_all(_PACK_OF, "${1} pack").str.replace_all(_MULTIPACK, "${1}${2} pack ${3}")
    return places, some.str.replace_all(rf"{_BEFORE}({_AMOUNT})", "${1}\0${2}\0")


def _read(marked: str) -> tuple[float, _Unit]:
    number, spelling = _PARTS.findall(marked)[0]
    if re.fullmatch(r"[1-9][0-9]*(,[0-9]{3})+", number):
        number = number.replace(",", "")
    above, _, below = number.replace(",", ".", 1).replace(",", "").partition("/")
    unit = _UNITS.get(spelling) or _COUNTED[spelling]
    return round(float(above) / float(below or 1) * unit.size, 12), unit


def _respelt(marked: str) -> str:
    if marked.strip("\0").endswith((*_CONTENTS, "%")):
        return marked.strip("\0")
    amount, unit = _read(marked)
    ways = [(round(amount / size, 7), spellings.partition(",")[0]) for size, spellings in _SCALES[unit.scale]["units"]]
    number, spelling = next((way for way in ways if way[0] >= 1 and way[0].is_integer()), max(ways))
    return f"{number:.12g}{spelling}"
