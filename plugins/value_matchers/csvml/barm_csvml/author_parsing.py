"""Lists of authors, as catalogues and citations write them, cut into names."""

import polars as pl

from .affixes import SUFFIX
from .name_parsing import INITIALS, LETTER, PARTICLE, ROLE, squeezed, tidy

MOST_AUTHORS = 100
_NO_NAME = "|".join(
    [
        r"^by |\b(?:et al|etc|and others|(?:edited|illustrated|translated) by|eds|editors?)\b",
        rf"\({ROLE} ?\)",
        r"\([^()]*[ ,][^()]*(?:\)|$)",  # an affiliation, perhaps cut short
    ]
)
_RUN_ON = rf"^[^ ,]+,[^ ,]{{2,}}(?: {LETTER})+ [^ ,]{{2,}},"  # vacca,john r ellis,scott r
_FIRM_BREAK, _BREAK = r"[;/|]", r"[;/|&]|\b(?:and|with|und)\b"
_ONE_NAME = "|".join(
    [
        rf"(?:{PARTICLE} )*[^ ,]{{2,}}(?:{SUFFIX})?,[^,]+,",  # van dam,andries
        rf"[^ ,]{{3,}}(?: [^ ,]{{2,}})+,{INITIALS},",  # garcia molina,h
        r"[^,]+,",
    ]
)


def split_authors(lists: pl.Series) -> pl.DataFrame:
    """The `row` and `name` of every author, in order. A column of lists is taken as split already."""
    authors = lists.to_frame("name").with_row_index("row")
    if lists.dtype == pl.List:
        authors = _exploded(authors, pl.col("name")).with_columns(pl.col("name").map_batches(tidy, pl.String))
    else:
        authors = _split_at_commas(_segments(authors))
    authors = authors.filter(pl.col("name").str.contains(r"[\p{L}\d]"))
    return authors.filter(pl.col("row").ne_missing(pl.col("row").shift(MOST_AUTHORS))).select("row", "name")


def _segments(authors: pl.DataFrame) -> pl.DataFrame:
    """Cut wherever a name surely ends. Roles and affiliations in brackets end one too."""
    text = tidy(authors["name"].str.replace_all("\n", ";", literal=True))
    firm = text.str.contains(_FIRM_BREAK)
    text = text.str.replace_all(rf"{_NO_NAME}|{_BREAK}", ";").str.replace_all(r"(\p{L}\p{L})- ", "${1},")
    text = text.str.replace_all(rf"{SUFFIX} ?([,;]|$)", " ${1}${2}")
    parted = text.str.replace_all(rf"( {LETTER}) ([^ ,]{{2,}},)", "${1};${2}")
    text = parted.zip_with(text.str.contains(_RUN_ON).fill_null(False), text)
    segments = _exploded(authors.with_columns(name=text, firm=firm), pl.col("name").str.split(";"))
    return segments.with_columns(squeezed(segments["name"]).str.strip_chars(","))


def _split_at_commas(segments: pl.DataFrame) -> pl.DataFrame:
    """A comma ends a name, unless what stands before it can only be a surname."""
    segment = pl.col("name")
    commas = segment.str.count_matches(",", literal=True)
    names = (
        pl.when(pl.col("firm") & (commas == 1))
        .then(pl.concat_list(segment))
        .when((commas % 2 == 0) & ~segment.str.contains(" ", literal=True))  # an odd number of surnames alone
        .then(segment.str.split(","))
        .otherwise((segment + ",").str.extract_all(_ONE_NAME))
    )
    authors = _exploded(segments, names).with_columns(segment.str.strip_chars_end(","))
    # A list that was cut short may end in stray initials.
    return authors.filter(
        ~segment.str.contains(f"^{INITIALS}$") | (segment == "ng") | pl.col("row").is_first_distinct()
    )


def _exploded(frame: pl.DataFrame, names: pl.Expr) -> pl.DataFrame:
    return frame.with_columns(name=names).explode("name").drop_nulls("name")
