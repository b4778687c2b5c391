from pathlib import Path

import polars as pl
import pytest

import barm_core as barm

NAMES = {"id": list("abcd"), "name": ["Orla Venn", "Orla Venn", "Orla Venn", "Wu Zhao"]}


def read(path):
    return pl.read_csv(path, infer_schema=False)


def test_a_printed_plan_gives_the_same_result_and_an_edit_takes_effect(cli, books):
    cli("link", *books, "-o", "default.csv")
    plan = cli("plan", *books).stdout
    Path("plan.toml").write_text(plan)
    cli("link", *books, "--plan", "plan.toml", "-o", "planned.csv")
    assert Path("planned.csv").read_bytes() == Path("default.csv").read_bytes()

    Path("plan.toml").write_text(plan.replace("threshold = 0.42", "threshold = 0.999"))
    cli("link", *books, "--plan", "plan.toml", "-o", "strict.csv")
    cli("link", *books, "--threshold", "0.999", "-o", "option.csv")
    assert 0 < len(read("strict.csv")) < len(read("default.csv"))
    assert read("strict.csv")["score"].cast(float).min() >= 0.999
    assert read("option.csv").equals(read("strict.csv"))


def test_a_saved_model_repeats_its_run_and_serves_new_rows(cli, people, groups):
    people.drop("person").write_csv("old.csv")
    cli("dedupe", "old.csv", "--save-model", "people.barm", "-o", "learnt.csv")
    cli("dedupe", "old.csv", "--model", "people.barm", "-o", "reused.csv")
    assert Path("reused.csv").read_bytes() == Path("learnt.csv").read_bytes()

    new = {
        "id": [1, 2, 3],
        "given_name": ["Edda", "Eda", "Colm"],
        "surname": ["Marsh"] * 3,
        "street": ["4 Tor Road"] * 3,
    }
    new["dob"] = ["1980-04-05", "1980-04-05", "1977-12-01"]
    result = barm.dedupe(new, model="people.barm")
    assert groups(result.entities) == {frozenset([1, 2]), frozenset([3])}
    assert result.model.calibration == barm.Model.load("people.barm").calibration
    assert result.model.calibration.trust > 0.9


def test_each_source_names_its_id_and_an_id_is_evidence_only_when_matched():
    left = {"ref": ["AX-100", "BX-777"], "colour": ["red", "green"]}
    right = {"key2": ["BX-777", "AX-100"], "colour": ["red", "green"]}
    by_colour = barm.link(left, right, id=["ref", "key2"])
    assert by_colour.pairs.select("left_id", "right_id").rows() == [("AX-100", "BX-777"), ("BX-777", "AX-100")]
    by_id = barm.link(left, right, id=["ref", "key2"], match="ref=key2", ignore="colour")
    assert by_id.pairs.select("left_id", "right_id").rows() == [("AX-100", "AX-100"), ("BX-777", "BX-777")]


def test_ignoring_a_faulty_id_numbers_the_rows():
    result = barm.dedupe({"id": [1, 1], "name": ["Orla Venn", "Orla Venn"]}, ignore="id")
    assert result.pairs.select("left_id", "right_id").rows() == [("1", "2")]


@pytest.mark.parametrize(
    ("labels", "clusters"),
    [
        ([("a", "d", "1"), ("b", "d", "1"), ("c", "d", "1")], [1, 1, 1, 1]),
        ([("a", "b", "0"), ("a", "c", "0")], [1, 2, 2, 3]),
        ([("a", "d", "?")], [1, 1, 1, 2]),
    ],
)
def test_labels_hold_in_the_clusters(labels, clusters):
    frame = pl.DataFrame(labels, schema=["left_id", "right_id", "label"], orient="row")
    assert barm.dedupe(NAMES, labels=frame).entities["cluster"].to_list() == clusters


def test_a_non_match_wins_over_a_chain_of_matches():
    labels = {"left_id": ["a", "b", "a"], "right_id": ["b", "c", "c"], "label": [1, 1, 0]}
    result = barm.dedupe(NAMES, labels=labels)
    clusters = result.entities["cluster"]
    assert clusters[0] != clusters[2]
    assert clusters[1] in (clusters[0], clusters[2])
    assert "overruled 1 labelled match, the first between" in result.summary


def test_a_stale_inferred_label_does_not_overrule_an_answer():
    labels = {"left_id": ["a", "b", "a"], "right_id": ["b", "c", "c"], "label": [1, 1, 0]}
    result = barm.dedupe(NAMES, labels=labels | {"origin": ["user", None, "inferred"]})
    assert result.entities["cluster"].to_list() == [1, 1, 1, 2]
    assert "overruled" not in result.summary


def test_the_summary_says_when_the_matcher_was_never_trained(books):
    assert "too few examples" in barm.dedupe(NAMES | {"name": ["Orla Venn", "Orla Ven", "Wu Zhao", "Ivo Lund"]}).summary
    assert "too few examples" not in barm.link(*books).summary


def test_labels_tell_equal_ids_apart_by_their_file():
    labels = {"left_id": ["table1:1"], "right_id": ["table2:1"], "label": [1]}
    entities = barm.dedupe({"name": ["Orla Venn"]}, {"name": ["Wu Zhao"]}, labels=labels).entities
    assert entities.select("cluster", "score").rows() == [(1, 1.0), (1, 1.0)]


def test_blocking_matrices_are_saved_and_combined_by_id(cli, books):
    def pairs(path):
        return set(read(path).rows())

    for name in ("Title", "Publisher"):
        cli("block", *books, "--blocker", f"topk:attributes={name},k=2", "--save", f"{name}.npz", "-o", f"{name}.csv")
    read(books[0]).reverse().write_csv("reversed.csv")
    run = cli("block", "reversed.csv", books[1], "--blocks", "Title.npz", "--blocks", "Publisher.npz", "-o", "both.csv")
    assert pairs("both.csv") == pairs("Title.csv") | pairs("Publisher.csv") != pairs("Title.csv")
    assert f"Kept {len(pairs('both.csv')):,} of 43,026" in run.stderr

    cli("link", *books, "--blocks", "Title.npz", "-o", "matches.csv")
    assert set() < set(read("matches.csv").select("left_id", "right_id").rows()) <= pairs("Title.csv")


def test_the_papers_preset(books, book_f1):
    result = barm.link(*books, preset="paper")
    assert result.plan.blockers == (barm.Step("span", {"attributes": ["Title", "Author"]}),)
    assert [step.plugin for step in result.plan.comparisons] == ["title", "author_list", "title", "date", "number"]
    assert result.plan.record_matcher.plugin == "bayesnet"
    assert book_f1(result.pairs) > 0.85


@pytest.mark.parametrize(
    "options",
    [{"blocker": name} for name in ("topk", "key", "span", "sorted_neighbourhood", "canopy", "bigram")]
    + [{"matcher": name} for name in ("bayesnet", "c45", "svm", "naive_bayes")]
    + [{"feedback": name} for name in ("feedback", "feedback_equation", "feedback_prose", "none")],
    ids=str,
)
def test_every_plugin_links_and_deduplicates(options, books, book_f1, people, groups):
    assert book_f1(barm.link(*books, **options).pairs) > 0.88
    truth = groups(people.rename({"person": "cluster"}))
    assert len(groups(barm.dedupe(people, ignore="person", **options).entities) & truth) > 0.93 * len(truth)
