import polars as pl
from hypothesis import example, given, settings
from hypothesis import strategies as st

import barm_textkit as textkit

PIECES = ["0", "1", "25", "000", ".", ",", "-", "/", " ", "(", "x", "a", "kg", "ml", "fl oz", "in", "%", "pack of "]


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), min_size=1, max_size=40))
@example(["lens 18-55mm"])
def test_any_text_is_read_and_one_without_an_amount_stays(written):
    texts = pl.Series(written, dtype=pl.String)
    found, standard = set(textkit.quantities(texts)["place"]), textkit.standard_quantities(texts)
    for place, text in enumerate(written):
        assert place in found or "pack of" in text or standard[place] == text


def test_a_range_keeps_its_unit():
    assert textkit.standard_quantities(pl.Series(["lens 18-50 mm"])).to_list() == ["lens 18-50 mm"]
