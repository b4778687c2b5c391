"""The names of people, firms and things."""

import polars as pl

import barm_textkit as textkit
from barm_core import OR

from ..vocabulary import ALSO_CALLED, FIRM_WORDS, GENERATIONS, LEGAL_FORMS, NUMERALS, UNSPACED_LEGAL_FORMS, given_names
from .cells import each_alternative, only_where

_ALSO_CALLED = rf"[ ,(]+(?:{'|'.join(ALSO_CALLED).replace('.', '[.]')})[ :]+"
_NICKNAME = r""" ?(?:\((\p{L}+)\)|["“](\p{L}+)["”])"""
_BORN = r"[ ,]+\(?(?:née|nee|geb\.) ([^()]+)\)?$"
_FIRM_WORD = rf"(?-u:\b)(?:{'|'.join(FIRM_WORDS)})(?-u:\b)\.?"
_SIGNS = {"c++": "cpp", "c#": "csharp", " & ": " and "}
_UNPLAIN = "|".join([*map(pl.escape_regex, _SIGNS), rf"(?-u:\b)(?:{'|'.join(NUMERALS)})(?-u:\b)"])


def title(text: pl.Series) -> pl.Series:
    return textkit.standard_quantities(_plain(text))


def _plain(text: pl.Series) -> pl.Series:
    return only_where(text, text.str.contains(_UNPLAIN), _with_words_and_figures)


def _with_words_and_figures(text: pl.Series) -> pl.Series:
    text = text.str.replace_many(_SIGNS)
    for numeral, number in NUMERALS.items():
        text = text.str.replace_all(rf"(?-u:\b){numeral}(?-u:\b)", number)
    return text


def _with_aliases(text: pl.Series) -> pl.Series:
    """Other names, said to be so in the cell, or listed in a column of aliases that was read after it."""

    def part_list(cells: pl.Series) -> pl.Series:
        name, aliases = cells.str.splitn(OR, 2).struct.unnest()
        return name + OR + aliases.str.replace_all(" ?[;|] ?", OR)

    text = only_where(text, text.str.contains(OR, literal=True), part_list)
    return only_where(
        text,
        text.str.contains(_ALSO_CALLED),
        lambda cells: cells.str.replace_all(_ALSO_CALLED, OR).str.strip_suffix(")"),
    )


def titles(text: pl.Series) -> pl.Series:
    return title(only_where(text, text.str.contains(OR, literal=True), _with_aliases))


def organisations(text: pl.Series) -> pl.Series:
    return each_alternative(_with_aliases(text), _organisation)


def _organisation(text: pl.Series) -> pl.Series:
    """L.L.C. and Q-R-Z close up, Mfg is spelt out, and the legal form goes."""
    for _ in range(2):
        text = text.str.replace_all(r"\b([a-z])[-.]([a-z])\b", "${1}\1${2}")
    text = _plain(text.str.replace_all("\1", "", literal=True).str.replace_all("int'l", "intl", literal=True))
    text = only_where(text, text.str.contains(_FIRM_WORD), _spelt_out)
    return (
        text.str.replace(rf"(?:(?:[ ,]+and)?[ ,]+(?:{'|'.join(LEGAL_FORMS)})\.?)+$", "")
        .str.replace_many(UNSPACED_LEGAL_FORMS, [""], leftmost=True)
        .str.strip_chars()
        .str.strip_prefix("the ")
        .str.strip_suffix(".")
    )


def _spelt_out(text: pl.Series) -> pl.Series:
    marked = text.str.replace_all(f"({_FIRM_WORD})", "\1${1}\1")
    return marked.str.replace_many(
        {f"\1{short}{stop}\1": word for short, word in FIRM_WORDS.items() for stop in ("", ".")}
    )


def person_names(text: pl.Series) -> pl.Series:
    """A nickname in brackets or quotes makes a second name, and so does a name at birth."""
    text = _with_aliases(text)
    text = only_where(text, text.str.contains(_NICKNAME), lambda cells: _with_nickname(cells, whole=True))
    return only_where(text, text.str.contains(_BORN), _with_birth_name)


def given_name(text: pl.Series) -> pl.Series:
    return only_where(text, text.str.contains(_NICKNAME), lambda cells: _with_nickname(cells, whole=False))


def surname(text: pl.Series) -> pl.Series:
    return text.str.replace(_BORN, OR + "${1}")


def _with_nickname(names: pl.Series, whole: bool) -> pl.Series:
    """A word in brackets must be a known given name, since it may be a remark such as (deceased)."""
    bracketed, quoted = names.str.extract_groups(_NICKNAME).struct.unnest()
    nickname = quoted.fill_null(bracketed.set(~bracketed.is_in(given_names()).fill_null(False), None))
    formal = names.str.replace(_NICKNAME, "")
    first = formal.str.split(OR).list.first()
    before_comma = first.str.extract(r"^([^ ,]+(?: [^ ,]+)?), *\p{L}{4}|^([^ ,]+),", 0).str.replace(",.*", "")
    family = before_comma.fill_null(first.str.extract(r"^[^ ]+ (?:\p{L}\.? )*(.+)$"))
    return (formal + OR + (nickname + " " + family if whole else nickname)).fill_null(names)


def _with_birth_name(names: pl.Series) -> pl.Series:
    now = names.str.replace(_BORN, "")
    given = now.str.extract(r", *(\p{L}+)").fill_null(now.str.extract(r"^(\p{L}+)"))
    return (now + OR + given + " " + names.str.extract(_BORN)).fill_null(names)


def generation(text: pl.Series) -> pl.Series:
    """Jr and II are one. A degree is none."""
    return text.str.extract(r"^(\w+)").replace_strict(GENERATIONS, default=None, return_dtype=pl.String)
