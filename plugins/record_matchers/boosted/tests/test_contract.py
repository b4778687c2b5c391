import pytest

from barm_core.testing import check_plugin


@pytest.mark.parametrize(("kind", "name"), [("record matcher", "boosted:trees=40,rate=0.3"), ("trainer", "supervised")])
def test_it_keeps_the_contract(kind, name):
    check_plugin(kind, name)
