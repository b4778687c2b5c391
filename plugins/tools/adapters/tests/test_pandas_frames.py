import pandas as pd
import polars as pl

import barm_core as barm


def test_cells_of_any_type_come_in_as_text_lists_or_structs():
    frame = pd.DataFrame({"mixed": [7, "x"], "tags": [("a", "b"), None], "home": [{"zip": 2134}, None]})
    expected = {"mixed": ["7", "x"], "tags": [["a", "b"], []], "home.zip": ["2134", None]}
    assert barm.Input.read(frame, "").flat().frame.to_dict(as_series=False) == expected


def test_a_gap_does_not_round_a_long_number_on_the_way_back():
    given = barm.Input.read(pd.Series(["Ann"], name="name"), "")
    assert given.hand_back(pl.DataFrame({"account": [2**60 + 1, None]}))["account"][0].item() == 2**60 + 1
