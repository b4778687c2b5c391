"""Addresses, postcodes, states and countries."""

import functools
import gettext

import polars as pl

from ..vocabulary import COUNTRIES, STATES, STREETS
from .cells import only_where, replace_words
from .codes import code
from .ideographs import IDEOGRAPH, with_digits

_LANGUAGES = "de", "es", "fr", "it", "nl", "pt"  # in which countries' names are known, besides English
_HASH = r" ?(?:\b(?:apt|apartment|ste|suite|unit|flat)\.? ?)?# ?"
_WITH_STATE_CODES = "US", "CA", "AU"  # where people write a state as its ISO code


def address(text: pl.Series) -> pl.Series:
    text = only_where(text, text.str.contains("#", literal=True), lambda cells: cells.str.replace_all(_HASH, " apt "))
    return replace_words(only_where(text, text.str.contains(IDEOGRAPH), with_digits), STREETS)


def postcode(text: pl.Series) -> pl.Series:
    zip_plus_four = text.str.len_bytes() == len("12345-6789")
    return code(only_where(text, zip_plus_four, lambda long: long.str.replace(r"^(\d{5})-\d{4}$", "${1}")))


def unit(text: pl.Series) -> pl.Series:
    """Apt. 2A, Unit 2-A and #2a are 2a."""
    return code(address(text).str.replace(r"^(?:apt|no) ", ""))


def country(text: pl.Series) -> pl.Series:
    """The usual English name and the ISO number, by which Niger differs from Nigeria. Any other value stays."""
    return known_countries(text).fill_null(text)


def known_countries(text: pl.Series, translated: bool = True) -> pl.Series:
    """Null where it is none."""
    keys = _key(text)
    found = keys.replace_strict(_countries(), default=None, return_dtype=pl.String)
    if translated and found.null_count() > text.null_count():
        return found.fill_null(keys.replace_strict(_translated_countries(), default=None, return_dtype=pl.String))
    return found


def region(text: pl.Series) -> pl.Series:
    """A state's or a province's code."""
    if not (text.str.len_bytes() > len("nsw")).any():
        return text
    return _key(text).replace_strict(_states(), default=text, return_dtype=pl.String)


def _key(text: pl.Series) -> pl.Series:
    """The letters alone, whatever the accents, articles and connectives."""
    plain = text.str.to_lowercase().str.normalize("NFD").str.replace_all(r"\p{M}", "")
    return plain.str.replace_all(r"\bst\b", "saint").str.replace_all(r"\bthe\b| and | of\b|[^\p{L}\d]", "")


def _keyed(spellings: dict[str, str]) -> dict[str, str]:
    return dict(zip(_key(pl.Series(list(spellings))), spellings.values(), strict=True))


@functools.cache
def _spellings_by_country() -> dict[str, list[str]]:
    """ISO 3166-1, with our variants. The first of those, if it is marked with =, is the usual name."""
    import pycountry

    known = {}
    for entry in pycountry.countries:
        names = [
            getattr(entry, field, None) for field in ("common_name", "name", "official_name", "alpha_2", "alpha_3")
        ]
        spellings = [*filter(None, names), *COUNTRIES.get(entry.alpha_2, ())]
        usual = next((name[1:] for name in spellings if name.startswith("=")), spellings[0])
        known[f"{usual.lower()} {entry.numeric}"] = spellings
    return known


@functools.cache
def _countries() -> dict[str, str]:
    return _keyed({spelling: usual for usual, spellings in _spellings_by_country().items() for spelling in spellings})


@functools.cache
def _translated_countries() -> dict[str, str]:
    import pycountry

    languages = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [language]) for language in _LANGUAGES]
    known = _spellings_by_country().items()
    return _keyed({language.gettext(name): usual for language in languages for usual, names in known for name in names})


@functools.cache
def _states() -> dict[str, str]:
    import pycountry

    states = [state for state in pycountry.subdivisions if state.country_code in _WITH_STATE_CODES]
    codes = {
        spelling: state.code[3:].lower() for state in states for spelling in (state.name, state.code, state.code[3:])
    }
    return _keyed(codes | STATES)
