from barm_core.testing import check_plugin


def test_it_keeps_the_contract():
    check_plugin("record matcher", "boosted:trees=40,rate=0.3")
