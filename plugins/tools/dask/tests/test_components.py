import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from barm_dask import components
from barm_dask.components import bounded_components, connect
from barm_dask.executor import Executor, by_range


class InTheClient(Executor):
    calls = 0

    def map(self, work, items):
        self.calls += 1
        return list(map(work, items))


def connected(folder, pairs, rows, parts):
    executor = InTheClient(None, folder, parts=parts)
    frame = pl.DataFrame(pairs, {"left": pl.Int32, "right": pl.Int32}, orient="row")
    found = connect(executor, lambda part: frame[part::parts], by_range(np.arange(parts) * rows // parts))
    return dict(row for part in range(parts) for row in found.read(part).rows()), executor.calls


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 39)), max_size=45), st.integers(1, 6))
def test_each_row_gets_the_lowest_that_it_is_connected_to(tmp_path_factory, pairs, parts):
    lowest = list(range(40))
    for one, other in pairs:
        low, high = sorted([lowest[one], lowest[other]])
        lowest = [low if label == high else label for label in lowest]
    found, _ = connected(tmp_path_factory.mktemp("scratch"), pairs, 40, parts)
    assert found == {row: label for row, label in enumerate(lowest) if label < row}


def test_a_long_chain_takes_few_rounds(tmp_path):
    chain = np.random.default_rng(0).permutation(5000)
    found, calls = connected(tmp_path, np.column_stack([chain[1:], chain[:-1]]), 5000, 12)
    assert found == dict.fromkeys(range(1, 5000), 0)
    assert calls < 30


def test_only_a_component_too_large_loses_its_weakest_pairs(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(components, "LARGEST_COMPONENT", 4)
    links = [(0, 1, 0.95), (1, 2, 0.45), (2, 3, 0.35), (3, 4, 0.95), (5, 6, 0.25), (6, 7, 0.25), (7, 8, 0.25)]
    frame = pl.DataFrame(links, {"left": pl.Int32, "right": pl.Int32, "score": pl.Float64}, orient="row")
    executor = InTheClient(None, tmp_path, parts=3)
    found = bounded_components(executor, executor.persist(lambda part: frame[part::3]), by_range([0, 3, 6]), 1)
    assert dict(row for part in range(3) for row in found.read(part).rows()) == {1: 0, 2: 0, 4: 3, 6: 5, 7: 5, 8: 5}
    assert "cut at scores under 0.4" in caplog.messages[-1]
