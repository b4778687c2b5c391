import barm_core as barm

PEOPLE = {"name": ["Orla Venn", "Orla Venn", "Orla Venn", "Ivo Lund"], "born": ["1984-03-17"] * 3 + ["1951-11-02"]}


def test_a_deduplication_counts_rows_and_not_pairs():
    assert "2 of the 4 rows are duplicates of another; 2 entities remain." in barm.dedupe(PEOPLE).summary


def test_labels_are_counted_and_set_against_a_declaration_that_they_contradict():
    assert "your labels show" not in barm.dedupe(PEOPLE, duplicates=False).summary
    summary = barm.dedupe(PEOPLE, duplicates=False, labels={"left_id": [1], "right_id": [2], "label": [1]}).summary
    assert "Used 1 label." in summary
    assert "declared free of duplicates, but your labels show 1;" in summary
