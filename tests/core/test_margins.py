import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm

TABLE = barm.Table.of({"name": list("abcd")}, {"name": list("efgh")})
PAIRS = st.dictionaries(
    st.tuples(st.integers(0, 3), st.integers(4, 7)),
    st.tuples(st.sampled_from([0.1, 0.3, 0.6, 0.9]), st.sampled_from([0, 1, None])),
    min_size=1,
)
RIVALS = {"candidates": (0, 1, None), "open": (1, None), "matches": (1,)}


@pytest.mark.parametrize("among", RIVALS)
@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(PAIRS, st.sampled_from(["both", "left", "right"]), st.integers(1, 2))
def test_a_margin_is_the_lead_over_the_chosen_rivals(among, pairs, side, rank):
    def rival(pair, end):
        others = [
            score
            for other, (score, label) in pairs.items()
            if other != pair and other[end] == pair[end] and label in RIVALS[among]
        ]
        return sorted([*others, 0, 0], reverse=True)[rank - 1]

    best = [
        max(rival(pair, end) for end, name in enumerate(["left", "right"]) if side in ("both", name)) for pair in pairs
    ]
    scores, labels = np.array(list(pairs.values()), np.float32).T
    positions, known = barm.PositioningMatrix(TABLE, *zip(*pairs, strict=True)), ~np.isnan(labels)
    constraints = barm.Constraints(labelled=positions[known], labels=labels[known].astype(float))
    margin = barm.Margin(rank, 0.0, side, among)
    found = barm.Rivals.among(positions, scores, margin, constraints).margins(positions, scores, margin, constraints)
    expected = np.where(np.equal(best, 0) & (among == "matches"), np.nan, scores - best)
    np.testing.assert_allclose(found, expected, atol=1e-6)
