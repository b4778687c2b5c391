"""A person's name as the paper's components: title, first and middle names, surname, nickname and generation."""

import html
from typing import Self

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

import barm_textkit as textkit
from barm_core import Mask, Rows

from .affixes import TITLE, bare

MOST_GIVEN_NAMES = 4
PARTICLE = r"(?:al|bin|da|das|de|de[lnr]|della|di|dos|du|el|ibn|la|le|los|st|te[nr]|van|vande[nr]|von|zu)"
ROLE = (
    r"(?:joint |co-?)?(?:au|authors?|eds?|edt|editors?|ilt|illustrator|trn|translator|frw|foreword|con|contributor"
    r"|cor|com|compiler|int|introduction|nrt|narrator|pht|photographer|preface)"
)
LETTER = r"[\p{Ll}\p{Lu}]\p{M}?"  # one that has a case: a single ideograph is a whole name
_CONSONANTS = r"[b-df-hj-np-tv-xz]{2,3}"
INITIALS = rf"(?:{LETTER}(?:[ -]+{LETTER})*|{_CONSONANTS})"
_TWO_LETTER_NAME = r"^(?:a[iln]|bo|cy|di|ed|h[eu]|j[io]|ke|l[iu]|na|qi|su|ty|vi|wu|x[iu]|y[aeiu])\b"
_DEGREE = r"(?:ph ?d|psy ?d|mba|esq|dds|cpa)\b"
_NICKNAME = r"""["“„(]([^"“”()]+)["“”)]"""
_SEXES = dict.fromkeys(textkit.word_list("mens_titles"), 1) | dict.fromkeys(textkit.word_list("womens_titles"), -1)


@frozen(eq=False)
class Names:
    """Each name's components, as codes into `spellings`, or -1. `given[0]` is the first name, then come middle names.

    `letters` has each spelling's first letter. `sex` is 1 or -1 where a title tells it.
    """

    spellings: textkit.Values
    letters: NDArray[np.uint8]
    title: Rows
    surname: Rows
    nickname: Rows
    given: Rows
    is_initial: Mask
    generation: NDArray[np.int8]
    sex: NDArray[np.int8]

    @classmethod
    def parse(cls, names: pl.Series, inverted: bool = False) -> Self:
        """Takes what `tidy` gives: `given surname`, `surname,given` or `surname initials`.

        If all are known to be `inverted`, what stands before a last comma is a surname alone.
        """
        names = names.str.replace_all(rf"\({ROLE} ?\)", " ")
        nickname = names.str.extract(_NICKNAME)
        names = squeezed(names.str.replace_all(rf"{_NICKNAME}|[^\p{{L}}\p{{M}}\d,'’` -]", " "))
        names = names.str.strip_chars_end(" -" if inverted else " ,-").str.replace(r"^([^ ,]+[ ,].+?)[ ,]m ?d$", "${1}")
        untitled, generation = bare(names)
        surname, given = _surname_first(untitled).str.splitn(",", 2).struct.unnest().get_columns()
        title = names.str.extract(TITLE, 0).fill_null(given.str.extract(TITLE, 0)).str.extract(r"^\w+", 0)
        given_names = _given_names(given.str.replace(TITLE, ""))
        # Without its gaps, Garcia-Molina is Garcia Molina and Van Dam is Vandam.
        components = [title, surname.str.replace_many([" ", "-"], [""]), nickname, *given_names]
        written, codes = pl.concat(components), np.full((len(components), len(names)), -1, np.int32)
        spellings = textkit.Values.of("", written.drop_nulls())
        codes[written.is_not_null().to_numpy().reshape(codes.shape)] = spellings.codes
        return cls(
            spellings,
            np.append(spellings.texts.data[spellings.texts.offsets[:-1]], np.uint8(0)),
            title=codes[0],
            surname=codes[1],
            nickname=codes[2],
            given=codes[3:],
            is_initial=np.array([name.str.contains(f"^{LETTER}$").fill_null(False) for name in given_names], bool),
            generation=generation,
            sex=title.replace_strict(_SEXES, default=0, return_dtype=pl.Int8).to_numpy(),
        )


def tidy(text: pl.Series) -> pl.Series:
    """Lower case, with no full stops, degrees or HTML references, and no spaces beside commas."""
    escaped = text.str.contains(r"&#?\w+;").arg_true()
    text = text.clone().scatter(escaped, pl.Series(map(html.unescape, text.gather(escaped)), dtype=pl.String))
    text = text.str.to_lowercase().str.replace_all(".", " ", literal=True)
    return squeezed(text.str.replace_all(rf"(\w[ ,]+[^ ,;]+)(?:[ ,]+{_DEGREE})+", "${1}"))


def squeezed(text: pl.Series) -> pl.Series:
    return text.str.replace_all(r"\s{2,}|[\s&&[^ ]]", " ").str.replace_all(r" , ?|, ", ",").str.strip_chars()


def _surname_first(names: pl.Series) -> pl.Series:
    initials_last = names.str.replace(rf"^((?:[^ ,]{{2,}} )*[^ ,]{{2,}}) ({INITIALS})$", "${1},${2}")
    names = names.zip_with(names.str.ends_with(" ng").fill_null(True), initials_last)  # the surname with no vowel
    names = names.str.replace(rf"^([^,]+),(.+?)((?: {PARTICLE})+)$", "${3} ${1},${2}")
    return names.str.replace(rf"^([^,]+?) ((?:{PARTICLE} )*[^ ,]+)$", "${2},${1}")


def _given_names(given: pl.Series) -> list[pl.Series]:
    """A series per place. Initials that are run together, as in JK Rowling, come apart."""
    apart = given.str.replace(r"^([a-z])([a-z])([a-z]?)", "${1} ${2} ${3}")
    run_together = given.str.contains(rf"^(?:[a-z]{{2}}|{_CONSONANTS})(?: |$)") & ~given.str.contains(_TWO_LETTER_NAME)
    words = apart.zip_with(run_together.fill_null(False), given).str.extract_all(r"[^ ,-]+")
    return [words.list.get(place, null_on_oob=True) for place in range(MOST_GIVEN_NAMES)]
