"""Names that a line break or a recogniser has cut in two, put together again."""

import polars as pl

from .names import any_of

_HYPHENATED = r"(?:[¬\u00ad]|\w-+)$"
_UNFINISHED = rf"{_HYPHENATED}|(?:^|\s){any_of('connectives')}$|^(?:{any_of('men', 'women', 'titles')}\.?\s*)+$"


def whole_names(mentions: pl.DataFrame, after: pl.Series) -> pl.Series:
    """Each mention's text, with the rest of its name. They come in the text's order, with what stands `after` each.

    A mention runs on into one of its type that touches it, if it cannot end where it does or that one cannot start.
    """
    text, type_, gap = pl.col("text"), pl.col("type"), pl.col("start").shift(-1) - pl.col("end")
    touches = (pl.col("doc_id").shift(-1) == pl.col("doc_id")) & type_.eq_missing(type_.shift(-1))
    touches &= gap.is_between(0, pl.lit(after.str.extract(r"^(\s?)").str.len_chars()))
    is_cut = text.str.contains(_UNFINISHED) | (type_.is_not_null() & text.shift(-1).str.contains(r"^\p{Ll}"))
    runs_on = (touches & is_cut).fill_null(False)
    finished = text + "\n" + pl.lit(after.str.extract(r"^(?:\r?\n)?(\p{Ll}+)"))
    pieces = mentions.select(
        piece=pl.when(text.str.contains(_HYPHENATED) & ~runs_on).then(pl.coalesce(finished, text)).otherwise(text),
        name=(~runs_on).shift(1, fill_value=True).cum_sum(),
    )
    joined = pieces.select(pl.col("piece").str.join("\n").over("name")).to_series()
    return (
        joined.str.replace_all(r"-+\n(\p{Ll})|[¬\u00ad]\n", "$1")
        .str.replace_all(r"-\n", "-")
        .str.replace_all("\n", " ")
    )
