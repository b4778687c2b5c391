import numpy as np

import barm_core as barm
from barm_csvml.numbers import Nearby


def test_nearby_falls_with_the_logarithm_of_the_distance():
    table = barm.Table.of({"lat": ["-52.5", "-52.5001", "-52.503", "-52.53", "52.5", None]})
    compare = Nearby().prepare(table, ("lat",), barm.Statistics())
    scores = compare(np.zeros(6, np.int32), np.arange(6, dtype=np.int32))
    np.testing.assert_allclose(scores, [1, 1, 0.5, 0, 0, np.nan], atol=1e-6)
