"""A short form stands for the longer name that its own document uses, whatever it stands for elsewhere."""

import polars as pl

from .names import NameType, name_types


def in_their_documents(mentions: pl.DataFrame, denied: pl.DataFrame) -> pl.DataFrame:
    """Move each mention such as Ashgrove to the `cluster` of its document's Tom Ashgrove, if only one group fits.

    Only people's mentions move, since Boeing beside Boeing Field is still the firm. `denied` has the spellings,
    `left_id` and `right_id`, to keep apart.
    """
    people = mentions.filter(name_types(mentions["type"]) == NameType.PERSON)
    used = people.select("doc_id", "text", to="cluster", to_canonical="canonical").drop_nulls("to").unique()
    words = pl.col("text").str.extract_all(r"[\p{L}\p{M}'’-]+").list
    longer = used.filter(words.len() > 1).with_columns(longer="text", text=pl.concat_list(words.first(), words.last()))
    short = used.select("doc_id", "text").filter(pl.col("text").str.contains(r"^\p{Lu}"))
    fitting = short.join(longer.explode("text"), on=["doc_id", "text"])
    for ends in (["left_id", "right_id"], ["right_id", "left_id"]):
        fitting = fitting.join(denied, left_on=["text", "longer"], right_on=ends, how="anti")
    moves = fitting.select("doc_id", "text", "to", "to_canonical").unique()
    moves = moves.filter(pl.struct("doc_id", "text").is_unique())
    moved = mentions.join(moves, on=["doc_id", "text"], how="left", maintain_order="left")
    return moved.with_columns(
        cluster=pl.coalesce("to", "cluster"), canonical=pl.coalesce("to_canonical", "canonical")
    ).select(mentions.columns)
