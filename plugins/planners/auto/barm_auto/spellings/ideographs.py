"""Chinese and Japanese text, whose characters have old, traditional and simplified forms."""

import functools
import re
from collections.abc import Callable

import polars as pl

IDEOGRAPH = r"\p{Han}"
_DIGITS = "〇一二三四五六七八九"
_NUMERAL = f"[{_DIGITS}十]+(?:丁目|番|号|阶|楼|室|层)"  # before the word for a block, a house, a floor or a room


def simplified(text: pl.Series) -> pl.Series:
    """One form per character, so that 會, 会, 澤 and 沢 are two, and no full-width letters or digits."""
    text = text.str.normalize("NFKC")
    characters = text.str.extract_all(IDEOGRAPH).explode().drop_nulls().unique()
    simplify = _simplifier()
    others = {character: simple for character in characters if (simple := simplify(character)) != character}
    return text.str.replace_many(others) if others else text


@functools.cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    from_japanese, from_traditional = opencc.OpenCC("jp2t"), opencc.OpenCC("t2s")
    return lambda character: str(from_traditional.convert(from_japanese.convert(character)))


def with_digits(addresses: pl.Series) -> pl.Series:
    """二十三丁目 as 23丁目."""
    written = addresses.str.extract_all(_NUMERAL).explode().drop_nulls().unique()
    numbers = {each: _in_digits(each) for each in sorted(written, key=len, reverse=True)}
    return addresses.str.replace_many(numbers, leftmost=True) if numbers else addresses


def _in_digits(numeral: str) -> str:
    digits = numeral.translate(str.maketrans(_DIGITS, "0123456789"))
    return re.sub(r"(\d?)十(\d?)", lambda tens: (tens[1] or "1") + (tens[2] or "0"), digits)
