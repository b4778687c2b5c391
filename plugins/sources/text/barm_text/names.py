"""A spelling as the name within it: no title, article, legal form or description."""

import tomllib
from enum import IntEnum
from importlib.resources import files

import numpy as np
import polars as pl
from attrs import frozen

import barm_textkit as textkit
from barm_core import Mask, Rows, Table

KNOWN = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
NUMBER = r"\d+|\b[ivx]{2,5}\b|\b[ivx]$"
_LONGEST = 200  # characters read of a spelling, which bounds the work on a pair


def known(*lists: str) -> list[str]:
    shared = textkit.word_list(*(KNOWN["also"][name] for name in lists if name in KNOWN["also"]))
    return shared + [word for name in lists for word in KNOWN.get(name, "").split()]


def any_of(*lists: str) -> str:
    return f"(?i:{'|'.join(known(*lists))})"


class NameType(IntEnum):
    """What a name names, as far as its type says."""

    OTHER = 0
    PERSON = 1
    PLACE = 2


@frozen(eq=False)
class Names:
    """`bags` has the distinct names' words, and `texts` the names. The rest is per row."""

    bags: textkit.Bags
    texts: pl.Series
    sorts: Rows
    genders: Rows  # 1 or -1 by the title, or else 0
    abbreviated: Mask

    @property
    def codes(self) -> Rows:
        return self.bags.codes

    @property
    def letters(self) -> pl.Series:
        return self.texts.str.replace_all(" ", "")

    @property
    def vocabulary(self) -> pl.Series:
        return pl.Series(self.bags.vocabulary.to_list(), dtype=pl.String)

    def among(self, words: str) -> Mask:
        """Which of the vocabulary's words are in that list of ours."""
        return self.vocabulary.is_in(textkit.clean(pl.Series(known(words))).to_list()).to_numpy().copy()


def names(table: Table, attributes: tuple[str, ...], types: str = "") -> Names:
    """`types` is the attribute that holds each name's type, if there is one."""

    def build() -> Names:
        written = _tidy(table.text(*attributes))
        sorts = name_types(table.text(types)) if types else np.zeros(len(table), np.int32)
        men, women = (written.str.contains(rf"^{any_of(title)}[. ]").fill_null(False) for title in ("men", "women"))
        bare = _bare(written, pl.Series(sorts == NameType.PERSON))
        values = textkit.Values.of(f"names in {' + '.join(attributes)}", bare)
        abbreviated = bare.str.contains(
            r"^(?:\p{Lu}[.& ]*(?:\p{Ll}?\p{Lu}[.& ]*){1,6}|\p{Lu}\p{Ll}{1,4}\.)$"
        ).fill_null(False)
        return Names(
            textkit.words_of(values, repeats=True),
            pl.Series(values.texts.to_list(), dtype=pl.String),
            sorts,
            (men.cast(pl.Int32) - women.cast(pl.Int32)).to_numpy().copy(),
            abbreviated.to_numpy().copy(),
        )

    return table.view(("text", "names", attributes, types), build)


def name_types(types: pl.Series) -> Rows:
    person, place = (
        types.str.contains(start).fill_null(False) for start in ("(?i)^(per|individual)", "(?i)^(loc|gpe|place)")
    )
    return np.select([person.to_numpy(), place.to_numpy()], [NameType.PERSON, NameType.PLACE]).astype(np.int32)


def _tidy(spellings: pl.Series) -> pl.Series:
    """Undo what printing and scanning do to the spaces between words."""
    return (
        spellings.str.slice(0, _LONGEST)
        .str.normalize("NFC")
        .str.replace_all(r"(?:[¬\u00ad]|--|-\r?\n)\s*(\p{Ll})", "$1")
        .str.replace_all(r"(\p{Lu})[¬\u00ad]\s*(\p{Lu})", "$1$2")
        .str.replace_all(r"(\p{Ll}{2})(\p{Lu})", "$1 $2")
        .str.replace_all(r"\s*['’][sS]\b", "")
        .str.replace_all(r"\b[dlDL]['’]", "de ")
        .str.replace_all(r"[\s¬\u00ad]+", " ")
    )


def _bare(written: pl.Series, is_person: pl.Series) -> pl.Series:
    """A title before a person is no part of the name, but General Motors and Prince Street need theirs."""
    form = "(?i:{})".format("|".join(r"\.?".join(word) for word in known("legal_forms")))
    title = any_of("men", "women", "titles", "articles", "connectives")
    name = written.str.replace(r"(\p{Lu}.*?), ?\p{Ll}.*", "$1")
    person = name.str.replace(rf"^(?:(?:{title}|\p{{Ll}}+)[. ]+)+(\p{{Lu}})", "$1")
    person = person.str.replace(r"(\p{Lu}\S*)(?: \p{Ll}+)+\W*$", "$1")
    other = name.str.replace(rf"^(?:{any_of('articles', 'sure_titles', 'leading_forms')}\.? )+(\w)", "$1")
    other = other.str.replace(rf"(\w\.?)(?:,? (?:and |& |et )?{form}\.?)+\W*$", "$1")
    return person.zip_with(is_person, other)
