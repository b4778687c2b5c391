"""What kind of thing a column holds: its values say first, and its header settles what they leave open."""

import re

import polars as pl

import barm_textkit as textkit

from .spellings.codes import DOI, ISSN, ORCID
from .spellings.figures import DURATION, POINT, serials_as_dates
from .spellings.places import known_countries
from .vocabulary import (
    GENERATIONS,
    LEGAL_FORMS,
    ORGANISATION_WORDS,
    STREETS,
    UNSPACED_LEGAL_FORMS,
    given_names,
    kind_by_header,
)

FEW = 30  # values, below which a column's variety says nothing
# Where a script has no spaces, a word is taken as up to three ideographs or six letters.
_UNSPACED = r"\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"\p{{Han}}{{1,3}}|[{_UNSPACED}]{{1,6}}|[^\s\p{{Han}}{_UNSPACED}]+"
_ORGANISATION = "|".join(map(re.escape, UNSPACED_LEGAL_FORMS))
_ORGANISATION += rf"|\b(?:{'|'.join(LEGAL_FORMS)})\.?$|\b(?:{'|'.join(ORGANISATION_WORDS)})\b"
_STREET_WORDS = "|".join(
    word for pair in STREETS.items() for word in pair if len(word) > 1 and pair[1] != "apt" and not pair[1][0].isdigit()
)
_STREET = rf"^\d+[a-z]? .*\b(?:{_STREET_WORDS})\b|(?:stra(?:ss|ß)e|str\.|weg) \d"
_NUMERIC_BY_HEADER = {"phone", "postcode", "house_number", "identifier", "code", "price", "coordinate", "gender"}
_NUMERIC_BY_HEADER |= {"issn", "volume"}
_DOMAIN = r"[a-z0-9.-]+\.(?:com|org|net|edu|gov|io|(?:co|ac|org|gov)\.[a-z]{2})(?:/[^ ]*)?"
# Values that show their kind, under one of these header kinds or else under any.
_SHAPES: dict[str, tuple[str, tuple[str, ...]]] = {
    "email": (r"^(?:[^@]*<)?[^@ ]+@[^@ ]+\.[^@ ]+(?:[;, |].*)?$", ()),
    "identifier": (rf"^[^ ]* ?(?:{DOI}|orcid\.org/{ORCID})|^97[89][0-9-]{{10,14}}$", ()),
    "link": (rf"^(?:(?:https?://|www\.)[^ ]+|{_DOMAIN})(?:[;,] .*)?$", ()),
    "issn": (f"^{ISSN}(?:$|[^0-9-])", ("issn", "identifier")),
    "point": (POINT, ()),
    "generation": (rf"^(?:{'|'.join(GENERATIONS)})\b", ("generation",)),
    "unit": (r"^(?:(?:apt|apartment|unit|ste|suite|flat)\.? |#)?(?:[0-9]{1,4}-?[a-z]?|[a-z]-?[0-9]*)$", ("unit",)),
}
_NAMES_BY_HEADER = {"given_name", "middle_name", "surname", "authors"}
_PLACES_BY_HEADER = {"address", "city", "region", "country", "postcode", "house_number"}


def _share(matches: pl.Series) -> float:
    return float(matches.sum()) / max(len(matches), 1)


def kind_of(header: str, sample: pl.Series) -> str:
    """`sample` holds values in lower case, with no gaps and no placeholders."""
    hint = kind_by_header(header)
    for shown, (shape, hints) in _SHAPES.items():
        if (not hints or hint in hints) and _share(sample.str.contains(shape)) > 0.5:
            return shown
    if hint in (None, "quantity", "volume") and _are_quantities(sample, called_so=hint == "quantity"):
        return "quantity"
    if hint in (None, "code") and _share(sample.str.contains(r"\w ?[;|] ?\w")) > 0.3:
        return "tags"
    if _share(sample.str.contains("[0-9]")) > 0.7 and (kind := _kind_with_digits(hint, sample)):
        return kind
    return _kind_of_words(hint, sample)


def _are_quantities(sample: pl.Series, called_so: bool) -> bool:
    sizes = sample.str.contains(r"^(?:x{0,3}[sl]|m|small|medium|large|[0-9]{1,2}(?:\.5)?)$")
    amounts = sample.filter(sample.str.contains(r"^[0-9.][0-9.,/ x×]*[ -]?[\p{L}. ]{1,12}$"))
    found = textkit.quantities(amounts)["place"].n_unique() if len(amounts) else 0
    return found + called_so * sizes.sum() > 0.7 * len(sample)


def _kind_with_digits(hint: str | None, sample: pl.Series) -> str | None:
    if hint in _NUMERIC_BY_HEADER:
        return hint
    if hint == "pages" and _share(sample.str.contains(r"[0-9] ?[-–]+ ?[a-z]?[0-9]|^[a-z][0-9]")) > 0.2:
        return hint  # and not a count of them
    if _share(sample.str.contains(DURATION) & sample.str.contains(r":\d\d$|min|sec")) > 0.9:
        return "duration"
    if hint in ("date", "birth_date"):
        sample = serials_as_dates(sample)
    dates = textkit.parse_dates(sample.head(300))
    if (
        _share(
            dates["month"].is_between(1, 12)
            & dates["year"].is_between(1500, 2100)
            & ~sample.head(300).str.contains(r"^\d+\.\d+$")
        )
        > 0.7
    ):
        return "birth_date" if hint == "birth_date" else "date"
    if _share(dates["year"].is_between(1500, 2100)) > (0.3 if hint in ("year", "date", "birth_date") else 0.95):
        return "birth_date" if hint == "birth_date" else "year"
    if _share(sample.str.contains(r"^[$€£¥] ?[\d.,]+$|^[\d., ]+[$€£¥]$")) > 0.5:
        return "price"
    if _share(sample.str.contains(r"^(?:\+[\d ().-]{8,}|\(?\d{3}[)/. -]+\d{3}[. -]\d{4})$")) > 0.7:
        return "phone"
    if _share(sample.str.contains(r"^\d{5,}$")) > 0.9:
        return "code"
    if _share(sample.str.contains(r"^-?[\d.,]+$")) > 0.9:
        return "category" if len(sample) >= FEW and sample.n_unique() <= 8 else "number"
    if hint not in ("title", "name", "address", "organisation") and _share(sample.str.contains(r"\p{L}{4} ")) < 0.2:
        return "code"
    if hint is None and _share(sample.str.count_matches("[0-9]") >= sample.str.count_matches(r"\p{L}")) > 0.7:
        return "figures"
    return None


def _kind_of_words(hint: str | None, sample: pl.Series) -> str:
    words = sample.str.count_matches(_WORD)
    typical_words, variety = float(words.median() or 0), sample.n_unique() / max(len(sample), 1)  # type: ignore[arg-type]
    few_values = len(sample) >= FEW and sample.n_unique() <= max(12, min(50, len(sample) / 10)) and variety < 0.3
    if hint == "gender" or (hint is None and _share(sample.is_in(["m", "f", "male", "female"])) > 0.9):
        return "gender"
    if hint in ("given_name", "surname") and len(sample) >= FEW and typical_words >= 2 and _are_full_names(sample):
        return "person_name"
    if hint in _PLACES_BY_HEADER or hint in _NAMES_BY_HEADER or hint in ("email", "link"):
        return hint
    if hint is None and typical_words < 2 and sample.n_unique() >= FEW and known_given(sample) > 0.6:
        return "given_name"
    if hint in (None, "name") and typical_words <= 3 and _are_countries(sample):
        return "country_name" if hint else "country"
    if few_values:
        return "category"
    if hint in ("code", "identifier") and typical_words < 3:
        return hint
    if typical_words > 30 or hint == "text" or (hint is None and _share(words > 30) > 0.25):
        return "text"
    if hint in ("organisation", "title", "label"):
        return hint
    if _share(sample.str.contains(_STREET)) > 0.5:
        return "address"
    if _share(sample.str.contains(_ORGANISATION)) > 0.3:
        return "organisation"
    return _kind_of_people(hint, sample, typical_words) or (
        "title" if hint == "name" or (variety > 0.5 and typical_words > 1) else "label"
    )


def _are_countries(sample: pl.Series) -> bool:
    """Codes alone prove nothing, since most states' codes are also countries'."""
    names = sample.head(200)
    return _share(known_countries(names, translated=False).is_not_null() & (names.str.len_bytes() > 3)) > 0.7


def known_given(sample: pl.Series) -> float:
    """The share of values with a known given name or an initial first, or first after a comma."""
    sample = sample.str.normalize("NFD").str.replace_all(r"\p{M}", "")
    openings = [sample.str.extract(pattern) for pattern in (r"^(?:(?:mrs?|ms|dr)\.? )?(\p{L}+)", r"^[^,]+, *(\p{L}+)")]
    return max(_share(word.is_in(given_names()) | word.str.contains("^[b-z]$")) for word in openings)


def _are_full_names(sample: pl.Series) -> bool:
    """They start with a given name and do not end with one, as Mary Ann does."""
    return known_given(sample) > 0.35 >= _share(sample.str.extract(r"(\p{L}+)$").is_in(given_names()))


def _kind_of_people(hint: str | None, sample: pl.Series, typical_words: float) -> str | None:
    if _share(sample.str.contains(r"^[\p{L}\p{M} .,;&'’-]+$")) < 0.7:
        return None
    known = known_given(sample)
    named = hint in ("name", "person_name")
    if typical_words < 2:
        return "given_name" if known > 0.4 and sample.n_unique() >= 2 * FEW else None
    if known > 0.3 and _share(sample.str.contains(r" .*(?:[,;&]| and ).* .* ")) > 0.25:
        return "authors"
    if typical_words <= 4 and (
        known > (0.2 if named else 0.35) or hint == "person_name" or (named and len(sample) < FEW)
    ):
        return "person_name"
    return None
