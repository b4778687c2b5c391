"""Codes and identifiers, phone numbers, and addresses on the internet."""

from urllib.parse import unquote

import polars as pl

from barm_core import OR

from ..vocabulary import VAT_PREFIXES
from .cells import each_alternative, only_where, without

DOI = r"(?-u:\b)10\.[0-9]{4,9}(?:/|%2f)[^\s]+"
ORCID = r"(?:[0-9]{4}-){3}[0-9]{3}[0-9x]"
ISSN = r"(?-u:\b)[0-9]{4}-[0-9]{3}[0-9x](?-u:\b)"
_EMAIL = r"""[^\s;,|/<>()"':‖]+@[^\s;,|/<>()"':‖]+"""
# ITU-T E.164: these have one digit or two, and all others three.
_COUNTRY_CODE = "^(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[0-9]{3})0?"
_AS_FLOAT = r"^[0-9]+[.,]00?$|^[0-9](?:[.,][0-9]+)?e\+[0-9]{2}$"
_SCHEME = r"^(?:urn:)?(?:isbn(?:-?1[03][: ])?|ean|upc|gtin|vat|pmid|orcid|asin)[:# ]*"
_REMARK = r" *\([a-z .]+\)|[ :]+$"  # 1555501230 (pbk.) :
_VAT = rf"^(?:{'|'.join(VAT_PREFIXES)})([a-z]{{0,2}}[0-9]{{7,12}}(?:b[0-9]{{2}}|[a-z]{{1,2}})??)(?:mwst|tva|iva|mva)?$"
_TWO_CODES = r"([0-9][0-9x-]{7,})[ ,]([0-9][0-9-]{7,})"
_TRACKING = r"[?&](?:utm_[a-z]+|fbclid|gclid|ref)=[^&]*|#[^!/].*$"


def _parted(text: pl.Series, between: str = "") -> pl.Series:
    """With `OR` for the usual separators. The pattern `between` finds others, between its two groups."""

    def part(cells: pl.Series) -> pl.Series:
        cells = cells.str.replace_all(r"\s*[;|\r\n]\s*|, +| / | or ", OR)
        for _ in range(2 * bool(between)):  # twice, since neighbouring matches overlap
            cells = cells.str.replace_all(between, f"${{1}}{OR}${{2}}")
        return cells

    return only_where(text, text.str.contains(r"[;|\r\n]|, | / | or " + f"|{between}" * bool(between)), part)


def code(text: pl.Series) -> pl.Series:
    """Spreadsheets drop leading zeros, unless told ="007". Runs of one digit fill a field that nobody knew."""
    text = only_where(text, text.str.contains(_AS_FLOAT), _whole_number)
    text = text.str.replace_many(list(' -./()+="'), [""]).str.strip_chars_start("0")
    return without(text, text.str.contains("^(?:|9{5,}|1{7,}|x{3,}|1234567890?)$"))


def codes(text: pl.Series) -> pl.Series:
    """A slash belongs to the code, as in MD123LL/A, even with spaces round it."""
    return each_alternative(_parted(text.str.replace_all(" / ", "/", literal=True)), code)


def _whole_number(floats: pl.Series) -> pl.Series:
    """A spreadsheet saves a long code as 4.47946E+11. Its last digits are gone, and many codes share the rest."""
    digits = floats.str.replace_all("[.,]00?$|[.,]|e.*", "")
    length = floats.str.extract(r"e\+(.*)").cast(pl.Int64) + 1
    lost = length - digits.str.len_bytes()
    return without(digits.str.pad_end(length.fill_null(0), "0"), (lost > 0) & (digits.str.len_bytes() < 10))


def identifiers(text: pl.Series) -> pl.Series:
    """Without the scheme's name, its web address or a VAT number's country. A DOI keeps its punctuation."""
    is_doi = text.str.contains(DOI)
    text = only_where(text, is_doi, _dois)
    return only_where(text, ~is_doi, lambda rest: each_alternative(_parted(rest, _TWO_CODES), _identifier))


def _dois(text: pl.Series) -> pl.Series:
    text = only_where(text, text.str.contains("%"), lambda urls: pl.Series(map(unquote, urls), dtype=pl.String))
    found = text.str.extract_all(DOI).list.eval(pl.element().str.strip_chars_end(".,;").str.replace_all(r"\\", ""))
    return found.list.unique(maintain_order=True).list.join(OR)


def _identifier(text: pl.Series) -> pl.Series:
    def bare(worded: pl.Series) -> pl.Series:
        is_url = worded.str.starts_with("http") | worded.str.contains(r"\.org/")
        worded = only_where(worded, is_url, lambda urls: urls.str.strip_chars_end("/").str.replace("^.*/", ""))
        worded = worded.str.replace_all(_REMARK, "").str.replace(_SCHEME, "")
        return code(worded).str.replace(_VAT, "${1}")

    text = code(only_where(text, text.str.contains("[a-z]{2}"), bare))
    return only_where(text, text.str.contains("^978[0-9]{10}$"), _isbn_10)


def _isbn_10(long: pl.Series) -> pl.Series:
    """The short form, since it cannot be told from other numbers of ten digits, and the long one can."""
    body = long.str.slice(3, 9)
    check = sum((body.str.slice(place, 1).cast(pl.Int32) * (place + 1) for place in range(9)), pl.Series([0])) % 11
    return (body + check.cast(pl.String).replace("10", "x")).str.strip_chars_start("0")


def issns(text: pl.Series) -> pl.Series:
    listed = text.str.replace_all(_REMARK, ";").str.replace_all("-", "")
    return identifiers(listed.str.replace_all(r"([0-9x])\s+([0-9])", "${1};${2}"))


def phones(text: pl.Series) -> pl.Series:
    return each_alternative(_parted(text, r"([0-9]{3})[,/](\+|[0-9(][0-9 ().-]{8})"), _phone)


def _phone(text: pl.Series) -> pl.Series:
    """The national number: no country code, trunk prefix or extension."""
    text = only_where(text, text.str.contains("^[a-z]"), lambda said: said.str.replace(r"^[a-z .]+:? *", ""))
    abroad = text.str.starts_with("+") | text.str.starts_with("00")
    text = only_where(code(text), abroad, lambda numbers: numbers.str.replace(_COUNTRY_CODE, ""))
    text = only_where(text, text.str.contains("[^0-9]"), lambda odd: odd.str.extract("([0-9]{5,})"))
    return only_where(text, text.str.len_bytes() == 11, lambda long: long.str.strip_prefix("1"))


def emails(text: pl.Series) -> pl.Series:
    """The addresses alone, without a name before them."""

    def addresses(cells: pl.Series) -> pl.Series:
        return cells.str.extract_all(_EMAIL).list.join(OR).replace("", None)

    def real(address: pl.Series) -> pl.Series:
        return without(address, address.str.contains(r"^(?:no-?_?e?-?mail|none|unknown|na|test|no-?reply|x+)@"))

    crowded = text.str.contains("@.*@|[<:‖]")
    return each_alternative(only_where(text, crowded, lambda cells: addresses(cells.str.replace_all("'", ""))), real)


def links(text: pl.Series) -> pl.Series:
    def link(url: pl.Series) -> pl.Series:
        url = url.str.replace(r"^(?:https?://)?(?:(?:www[0-9]?|m|dx)\.)?", "").str.replace_all(_TRACKING, "")
        return url.str.replace(r"/+(?:(?:index|default|home)\.[a-z]{3,4})?$", "")

    return each_alternative(_parted(text, r"([^\s‖])[ ,](https?://|www\.)"), link)
