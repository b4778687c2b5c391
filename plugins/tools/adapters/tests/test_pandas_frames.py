import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import barm_core as barm
from barm_adapters import converting, pandas_frames


def test_cells_of_any_type_come_in_as_text_lists_or_structs():
    frame = pd.DataFrame({"mixed": [7, "x"], "tags": [("a", "b"), None], "home": [{"zip": 2134}, None]})
    expected = {"mixed": ["7", "x"], "tags": [["a", "b"], []], "home.zip": ["2134", None]}
    assert barm.Input.read(frame, "").flat().frame.to_dict(as_series=False) == expected


def test_a_gap_does_not_round_a_long_number_on_the_way_back():
    given = barm.Input.read(pd.Series(["Ann"], name="name"), "")
    assert given.hand_back(pl.DataFrame({"account": [2**60 + 1, None]}))["account"][0].item() == 2**60 + 1


@pytest.fixture
def frame():
    times = pd.to_datetime(["2020-01-01 23:30", None, "2020-07-01 00:10"])
    columns = {
        "text": ["a", None, "é"],
        "blank": pd.Series([None] * 3, dtype="string"),
        "whole": [1, 2, 2**60 + 1],
        "gappy": pd.array([1, None, 2**60 + 1], "UInt64"),
        "small": pd.array([0.1, None, 2], "Float32"),
        "real": [0.5, float("nan"), 1],
        "sure": [True, False, True],
        "unsure": pd.array([True, None, False]),
        "naive": times.as_unit("s"),
        "zoned": times.as_unit("ns").tz_localize("Europe/Paris"),
        "utc": times.as_unit("us").tz_localize("UTC"),
        "offset": times.as_unit("us").tz_localize("-05:00"),
        "object": [{"a": "x"}, None, {"a": "y"}],
    }
    return pd.DataFrame(columns).set_axis([3, 1, 2])


@pytest.mark.parametrize("rows", [0, 3])
def test_frames_are_converted_without_pyarrow_as_with_it(frame, rows, monkeypatch):
    table = pandas_frames.to_polars(frame.head(rows))
    expected = pandas_frames.from_polars(table)
    monkeypatch.setattr(converting, "HAS_PYARROW", False)
    assert_frame_equal(pandas_frames.to_polars(frame.head(rows)), table)
    pd.testing.assert_frame_equal(pandas_frames.from_polars(table), expected)


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Tokyo", "-05:00", "+05:30"])
def test_a_time_keeps_its_day_and_hour_in_any_zone(zone):
    times = pd.DataFrame({"seen": pd.to_datetime(["2020-01-01 23:45"]).tz_localize(zone)})
    assert pandas_frames.to_polars(times)["seen"].dt.strftime("%F %R").item() == "2020-01-01 23:45"
