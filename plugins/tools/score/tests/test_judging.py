import barm_core as barm


def test_pairs_are_judged_in_the_order_given():
    table = {"name": ["Orla Venn", "Wu Zhao", "Orla Venn"], "born": ["1984-03-17", "1961-05-02", "1984-03-17"]}
    scores = barm.score(table, pairs={"left_id": [2, 3, 2], "right_id": [1, 1, 2]})
    assert scores.select("left_id", "right_id", "match").rows() == [("2", "1", 0), ("3", "1", 1), ("2", "2", 1)]
