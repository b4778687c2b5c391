"""Coded columns, and the hash that orders rows."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barm_core import Coded
from barm_core.flow import ordering

seeded = settings(derandomize=True, deadline=None, database=None)
cells = st.none() | st.text("ab\0é", max_size=20)


def by_hand(record):
    key = 0
    for cell in record:
        digits = ("\3" if cell is None else cell).encode() + b"\1"
        key ^= sum(digit * ordering._BASE**place for place, digit in enumerate(digits)) % 2**64
        key = (key ^ key >> 32) * ordering._BASE % 2**64
    return key


@seeded
@given(st.lists(st.tuples(cells, cells), max_size=20), st.sampled_from([1, 16, 1000]))
def test_a_key_depends_on_its_record_alone(records, batch):
    frame = pl.DataFrame(records, dict.fromkeys("ab", pl.String), orient="row")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ordering, "_BATCH_BYTES", batch)
        for columns in (frame, map(Coded.distinct, frame)):
            assert ordering.content_keys(columns).tolist() == list(map(by_hand, records))


def test_keys_of_serial_numbers_are_evenly_spread():
    keys = ordering.content_keys([pl.int_range(64_000, eager=True).cast(pl.String)])
    assert np.ptp(np.bincount((keys >> 58).astype(int))) < 200


@seeded
@given(st.lists(st.lists(cells, max_size=12), min_size=1, max_size=3), st.data())
def test_coded_columns_give_their_rows_back(parts, data):
    coded = [Coded.distinct(pl.Series(part, dtype=pl.String)) for part in parts]
    assert dict(zip(coded[0].values, coded[0].counts, strict=True)) == {cell: parts[0].count(cell) for cell in parts[0]}
    whole = [cell for part in parts for cell in part]
    rows = [row for row in range(len(whole)) if data.draw(st.booleans())]
    assert Coded.stacked(coded).take(np.array(rows, np.int32)).column.to_list() == [whole[row] for row in rows]
