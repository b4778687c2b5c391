"""The column kind `publisher`."""

import barm_core as barm


@barm.hookimpl
def barm_column_kind(header: str) -> str | None:
    return "publisher" if header.casefold() in ("publisher", "imprint") else None


@barm.hookimpl
def barm_comparisons(attribute: barm.Attribute) -> list[barm.Comparison] | None:
    if attribute.kind != "publisher":
        return None
    # Many books share a publisher, so agreement says little. A conflict says more.
    return [barm.Comparison("abbreviation", (attribute.name,), barm.Prior(agreement=0.5, conflict=1.5))]
