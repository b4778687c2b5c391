"""The word lists of `vocabulary.toml`."""

import functools
import re
import tomllib
from importlib import resources

import nicknames
import polars as pl

import barm_textkit as textkit

_WORDS = tomllib.loads(resources.files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))

PLACEHOLDERS: list[str] = _WORDS["placeholders"].split(", ")
PLACEHOLDER_DATES: list[str] = _WORDS["placeholder_dates"].split(", ")
LEGAL_FORMS = textkit.word_list("legal_forms")
UNSPACED_LEGAL_FORMS: list[str] = _WORDS["unspaced_legal_forms"].split(", ")
VAT_PREFIXES: list[str] = _WORDS["vat_prefixes"].split(", ")
ALSO_CALLED: list[str] = _WORDS["also_called"].split(", ")
ALIAS_WORDS: list[str] = _WORDS["alias_words"].split(", ")
ORDINARY_WORDS: list[str] = _WORDS["ordinary_words"].split(", ")
QUALIFIERS: list[str] = _WORDS["qualifiers"].split(", ")
ORGANISATION_WORDS: list[str] = _WORDS["organisation_words"].split(", ")
HEADERS: dict[str, list[str]] = {kind: phrases.split(", ") for kind, phrases in _WORDS["headers"].items()}
STREETS: dict[str, str] = _WORDS["streets"]
DATE_PARTS: dict[str, str] = _WORDS["date_parts"]
NUMERALS: dict[str, str] = _WORDS["numerals"]
_WRAPPERS = re.compile(rf"^(?:(?:{_WORDS['wrappers'].replace(', ', '|')})\.)+(?=.)", re.IGNORECASE)
FIRM_WORDS: dict[str, str] = _WORDS["firm_words"]
COUNTRIES: dict[str, list[str]] = _WORDS["countries"]
STATES: dict[str, str] = _WORDS["states"]
GENERATIONS = {word: words.split("=")[0] for words in textkit.word_list("generations") for word in words.split("=")}


@functools.cache
def given_names() -> pl.Series:
    """As one list, which is what `is_in` takes."""
    namer = nicknames.NickNamer()
    return pl.Series([*namer.nickname_lookup, *namer.canonical_lookup, *_WORDS["given_names"].split(", ")]).implode()


@functools.lru_cache(maxsize=50_000)
def header_words(header: str) -> str:
    """`firstName`, `First_Name` and `FIRST NAME` all give `first name`, as does `properties.first_name`."""
    header = _WRAPPERS.sub("", header)
    return textkit.clean(pl.Series([re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)])).to_list()[0]


def has_role(header: str) -> bool:
    """Whether a header calls a person the maker or the head of something."""
    return any(word.removesuffix("s") in _WORDS["roles"].split(", ") for word in header_words(header).split())


def is_bookkeeping(header: str) -> bool:
    return not set(header_words(header).split()).isdisjoint(_WORDS["bookkeeping"].split(", "))


def is_event(header: str) -> bool:
    return not set(header_words(header).split()).isdisjoint(_WORDS["events"].split(", "))


def says_birth(header: str) -> bool:
    return kind_by_header(header) == "birth_date" or bool(re.search(DATE_PARTS["birth"], header_words(header)))


def is_contact(header: str) -> bool:
    return not set(header_words(header).split()).isdisjoint(_WORDS["contacts"].split(", "))


@functools.lru_cache(maxsize=50_000)
def kind_by_header(header: str) -> str | None:
    words = header_words(header)
    wholes = [f"={header_words(part).rstrip(' 0123456789')}" for part in (header, header.rpartition(".")[2])]
    for kind, phrases in HEADERS.items():
        if any(
            phrase in wholes or re.search(rf"\b{phrase}\d?\b", words)
            for phrase in phrases
            if phrase.lstrip("=") in words
        ):
            return kind
    return None
