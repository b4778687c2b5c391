import numpy as np
import pytest

import barm_core as barm
from barm_selftaught.caution import caution, wary_of_gaps
from barm_selftaught.vetoes import softened

COLUMNS = (
    barm.Column("given_name", ("given",), prior=barm.Prior(0.5, 4, 14)),
    barm.Column("same_value", ("rest",), prior=barm.Prior(0.5, 16, 4)),
)


def trios(conflicting):
    """2,000 people with a duplicate each, of whom that share also have a record with another given name."""
    first = 3 * np.arange(2000)
    odd = first[: int(2000 * conflicting)]
    pairs = barm.PositioningMatrix(
        barm.Table.of({"name": ["x"] * 6000}), [*first, *odd, *odd + 1], [*first + 1, *odd + 2, *odd + 2]
    )
    return barm.MatchingMatrix(np.column_stack([np.arange(len(pairs)) < 2000, np.ones(len(pairs))]), COLUMNS, pairs, -6)


@pytest.mark.parametrize(("conflicting", "expected"), [(0, 14), (0.035, 14), (0.2, -np.log(800 / 4200))])
def test_a_veto_softens_only_past_the_share_of_twins(conflicting, expected):
    assert softened(trios(conflicting)).columns[0].prior.conflict == pytest.approx(expected)


def test_twins_alone_soften_nothing():
    assert softened(trios(1)[2000:]).columns == COLUMNS


def test_caution_falls_on_a_tail_of_look_alikes_and_not_on_a_crowd_of_matches():
    rng = np.random.default_rng(0)
    look_alikes = rng.normal(-3, 2, 2000)
    assert caution(look_alikes, 0.35) == 2
    assert caution(np.append(look_alikes, rng.normal(6, 2, 500)), 0.35) == 0


def test_a_pair_of_blanks_gets_no_more_than_the_priors_give():
    class Credulous:
        def predict(self, matching):
            return np.full(len(matching), 0.9)

    matching = barm.MatchingMatrix([[1, 1], [np.nan, np.nan]], COLUMNS, trios(0).positions[:2], -6)
    calibration = wary_of_gaps(barm.Calibration((1.0,), shift=1.0), matching, Credulous())
    assert calibration.log_odds(matching, Credulous()) == pytest.approx([np.log(9) + 1, -6])
