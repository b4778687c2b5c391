import pytest

from barm_core import load
from barm_core.testing import checks


@pytest.mark.parametrize("check", checks("value matcher", "abbreviation") + checks("hooks", "publishers"), ids=str)
def test_contract(check):
    check()


def test_an_abbreviated_name_is_the_same_name():
    measure = load("value matcher", "abbreviation")
    assert measure.score("Northgale Publishing", "Northgale Pub.") == 1
    assert measure.score("Northgale Publishing", "Marlpit House") == 0
