import barm_core as barm

BOOKS = ["A Salt Harbour Almanac", "The Glass Orchard", "Winter on the Tarn"]


def test_plain_matches_are_not_flagged():
    result = barm.link({"title": BOOKS}, {"title": BOOKS})
    assert result.pairs["review"].to_list() == [None] * 3
    assert "Doubtful: none" in result.summary


def test_a_record_with_two_equal_partners_is_flagged():
    result = barm.link({"title": BOOKS}, {"title": [*BOOKS, BOOKS[1]]}, duplicates="no")
    assert dict(result.pairs.select("left_id", "review").rows())["2"] == "another record fits as well"
