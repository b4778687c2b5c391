import itertools
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import barm_core as barm
import barm_text
from barm_core.cli import main

EXAMPLES = Path(__file__).parents[4] / "docs" / "examples"
BOOKS = EXAMPLES / "shop.csv", EXAMPLES / "library.csv"
NEWS = EXAMPLES / "news" / "documents.jsonl", EXAMPLES / "news" / "spans.csv"


class Scripted:
    """A blocker that pairs the records in `scores`, and a value matcher that gives them those scores."""

    def __init__(self, scores):
        self.scores = {frozenset(pair): score for pair, score in scores.items()}

    def block(self, table):
        rows = {name: row for row, name in enumerate(table.text("name"))}
        pairs = np.array([[rows[name] for name in pair] for pair in self.scores if len(pair) == 2]).reshape(-1, 2)
        return barm.BlockingMatrix.from_pairs(table, *pairs.T)

    def prepare(self, table, attributes, statistics):
        names = table.text("name").to_numpy()
        return lambda left, right: np.array(
            [self.scores.get(frozenset(pair), 0.9) for pair in zip(names[left], names[right], strict=True)]
        )


class Untaught:
    def train(self, matching, matcher, clusterer, constraints):
        return barm.Calibration(constraints.duplicate_odds, trust=0)


def run(scores, *tables, labels=(), colours=None, **options):
    """Records named by a letter. Likenesses from 0 to 1 give log odds from -5 to 5. Unlisted pairs have 0.9."""
    frames = [
        pl.DataFrame({"id": list(names), "name": list(names)}).with_columns(
            colour=pl.col("id").replace_strict(colours or {}, default=None, return_dtype=pl.String)
        )
        for names in tables
    ]
    plan = barm.Plan(
        threshold=0.5,
        attributes=(barm.Attribute("name"),),
        blockers=(barm.Step(Scripted(scores)),),
        comparisons=(barm.Comparison(Scripted(scores), ("name",), barm.Prior(0.5, 5, 5)),),
        record_matcher=barm.Step("logistic"),
        trainer=barm.Step(Untaught()),
        clusterer=barm.Step("average_link"),
        sources=(barm.SourcePlan({"name": ("name",)}, id="id", duplicates=len(tables) == 1),),
    )
    known = pl.DataFrame([tuple(label) for label in labels], ["left_id", "right_id", "label"], orient="row")
    return barm.Job.of(*frames, plan=plan, labels=known if labels else None, **options).run()


@pytest.fixture(scope="module")
def books():
    return barm.link(*BOOKS)


def barm_explain(*words):
    return CliRunner().invoke(main, ["explain", *map(str, words)], catch_exceptions=False)


@pytest.mark.parametrize("matcher", ["logistic", "naive_bayes"])
def test_an_explanation_agrees_with_the_written_result(matcher):
    result = barm.link(*BOOKS, matcher=matcher)
    for left, right, score in result.pairs.sort("score").select("left_id", "right_id", "score").head(8).rows():
        explained = result.explain(left, right)
        assert explained.matched
        odds = explained.evidence.start + explained.comparisons["evidence"].sum()
        assert 1 / (1 + np.exp(-odds)) == pytest.approx(score, abs=1e-4)


def test_columns_speak_for_and_against(books):
    volumes = books.explain("S1002", "002224")
    terms = {term.name: term.weight for term in volumes.evidence.terms}
    assert (volumes.matched, volumes.compared) == (False, True)
    assert terms["Title"] < 0 < terms["Author"]
    assert re.fullmatch("They differ in .*, which outweighs their likeness in Author.", volumes.reason)
    assert (volumes.rivals[0][0].record.id, volumes.rivals[0][0].matched) == ("008479", True)


def test_the_order_of_the_ids_does_not_matter_where_they_are_plain(books):
    assert books.explain("004508", "S1001").score == books.explain("S1001", "004508").score


def test_the_path_is_the_likeliest_chain():
    result = run({"ab": 1, "bc": 0.95, "cd": 1, "ac": 0.55, "bd": 0.52, "ad": 0.3}, "abcd")
    explained = result.explain("a", "d")
    assert [step.record.id for step in explained.path] == ["b", "c", "d"]
    assert explained.reason == "They are not alike enough by themselves, but other records join them."
    assert result.explain("a", "c").path == ()


def test_a_pair_that_was_never_compared():
    result = run({"ab": 1, "bc": 1}, "abcd")
    joined, missed = result.explain("a", "c"), result.explain("a", "d")
    assert (joined.matched, joined.compared, len(joined.path)) == (True, False, 2)
    assert missed.reason.startswith("They look alike, but the search for likely pairs missed them")
    assert "Blocking did not pair them" in missed.details
    assert not re.search("(?i)blocking|log odds|trigram|rival", repr(missed))


@pytest.mark.parametrize(
    ("scores", "options", "reason"),
    [
        ({"ab": 1}, {"labels": ["ab0"]}, "They are labelled a non-match"),
        ({"ab": 0.9, "bc": 1}, {"labels": ["ac0"]}, "join a and c, which are labelled a non-match"),
        ({"ab": 1}, {"colours": {"a": "red", "b": "blue"}, "must_agree": "colour"}, "They differ in colour"),
        (
            {"ab": 0.9, "bc": 1},
            {"colours": {"a": "red", "c": "blue"}, "must_agree": "colour"},
            "join a and c, which differ in colour",
        ),
        ({"ab": 0.7, "bc": 1, "ac": 0}, {}, "their two entities are too unlike"),
        ({"ab": 0.7, "bc": 1, "ad": 1}, {}, "too few of the other records"),
    ],
)
def test_why_a_good_pair_is_apart(scores, options, reason):
    explained = run(scores, "abcd", **options).explain("a", "b")
    assert not explained.matched
    assert explained.score > 0.8
    assert reason in explained.reason


def test_a_label_joins_a_poor_pair():
    explained = run({"ab": 0}, "ab", labels=["ab1"]).explain("a", "b")
    assert explained.matched
    assert explained.score < 0.01
    assert explained.reason.startswith("They are labelled a match")


def test_a_better_partner():
    result = run({"ax": 1, "bx": 0.7}, "ab", "xy")
    explained = result.explain("b", "x")
    assert (
        explained.reason
        == "They look alike, but right:x was matched to left:a instead, and left is declared free of duplicates."
    )
    assert [(record.id, link.record.id) for record, link in explained.preferred] == [("x", "a")]
    assert result.entities["review"][1] == "best candidate x was matched to a instead"
    assert "A link pairs no two records of one table" in result.explain("a", "b").blocking


def test_equal_partners_share_the_score():
    result = run({"ax": 1, "bx": 1}, "ab", "xy", threshold=0.6)
    explained = result.explain("a", "x")
    assert [term.name for term in explained.evidence.terms] == ["name", "Other candidates"]
    assert explained.score == pytest.approx(0.5, abs=0.01)
    assert explained.reason == "They look alike, but other records fit as well or better."
    assert result.entities["review"].to_list()[:2] == ["best candidate x fits other records as well"] * 2


def test_a_veto_or_a_label_is_not_put_down_to_other_candidates():
    for options in [{"colours": {"a": "red", "x": "blue"}, "must_agree": "colour"}, {"labels": ["ax0"]}]:
        result = run({"ax": 1}, "ab", "xy", **options)
        assert result.explain("a", "x").score == pytest.approx(0.993, abs=0.001)
        assert result.entities["review"].count() == 0


def test_identical_records():
    result = barm.dedupe({"name": ["Orla Venn", "ORLA VENN", None, None], "city": ["Leeds", "Leeds", "York", "York"]})
    same, thin = result.explain(1, 2), result.explain(3, 4)
    assert (same.matched, same.reason) == (True, "They are identical in every compared column.")
    assert same.right.cells["name"] == "ORLA VENN"
    assert thin.matched == (result.entities["cluster"][2] == result.entities["cluster"][3])


def test_every_pair_of_a_small_run_is_explained_as_it_was_decided():
    random = np.random.default_rng(1)
    scores = {pair: random.random() for pair in itertools.combinations("abcdefg", 2) if random.random() < 0.7}
    result = run(scores, "abcdefg")
    clusters = dict(result.entities.select("id", "cluster").rows())
    for one, other in itertools.combinations("abcdefg", 2):
        explained = result.explain(one, other)
        assert explained.matched == (clusters[one] == clusters[other])
        assert explained.compared == ((one, other) in scores)
        assert "clusterer" not in explained.reason


def test_ids_that_name_no_one_record():
    people = {"name": ["Orla Venn", "Ivo Lund"]}
    result = barm.dedupe(people, people)
    assert result.explain("table1:1", "table2:1").matched
    for ids, message in [((1, 2), "write it as 'table1:1'"), ((7, 8), "the id '7'"), (["table1:1"] * 2, "different")]:
        with pytest.raises(barm.BarmError, match=message):
            result.explain(*ids)
    assert barm.link(people, people).explain(1, 1).right.name == "right:1"


def test_the_command_takes_the_options_of_a_run(tmp_path):
    plain = barm_explain(*BOOKS, "S1001", "004508", "-o", tmp_path / "why.html")
    assert plain.stdout.startswith("shop.csv:S1001 and library.csv:004508 match.")
    assert "The Ninth Allotment" in (tmp_path / "why.html").read_text(encoding="utf-8")
    assert "Price" in plain.stdout
    assert "Price" not in barm_explain(*BOOKS, "S1001", "004508", "--ignore", "Price").stdout
    wrong = barm_explain(*BOOKS, "S1001", "4508")
    assert (wrong.exit_code, len(wrong.stderr.splitlines())) == (1, 1)


def test_names_in_text():
    said = barm_explain(NEWS[0], "--spans", NEWS[1], "THA", "Tarsk Harbour Authority").stdout
    assert said.startswith("THA and Tarsk Harbour Authority match.")
    assert "⟦THA⟧" in said
    with pytest.raises(barm.BarmError, match="no name is spelt 'Nobody'"):
        barm_text.mentions(*NEWS).result.explain("THA", "Nobody")


def test_record_text_is_never_a_terminal_code_or_markup():
    odd = "[bold]\x1b]0;x\x07\u202e:smile:"
    result = barm.dedupe({"id": [odd, "b"], odd: [f"Orla Venn {odd}", "Orla Venn"]}, id="id")
    said = repr(result.explain(odd, "b"))
    assert "[bold]\ufffd]0;x\ufffd\ufffd:smile: and b" in said
    assert not set(said) & set("\x1b\x07\u202e")
