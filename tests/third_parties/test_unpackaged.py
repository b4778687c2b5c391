"""Functions, classifiers and objects passed in Python."""

import pickle
import subprocess
import sys
from difflib import SequenceMatcher

import numpy as np
import pytest
from attrs import evolve
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import barm_core as barm
from barm_core.testing import check_plugin

CLASSIFIERS = [
    RandomForestClassifier(10),  # unseeded, and has no length until it is fitted
    HistGradientBoostingClassifier(max_iter=30, min_samples_leaf=5),
    KNeighborsClassifier(),  # takes no weights
    LinearSVC(),  # gives no probabilities
    make_pipeline(StandardScaler(), LogisticRegression()),
    LinearDiscriminantAnalysis,
    GaussianNB(),
]


def likeness(one, other):
    return SequenceMatcher(None, one, other).ratio()


def test_a_function_becomes_a_column_of_the_matching_matrix(books, book_f1):
    result = barm.link(*books, measure={"imprint": likeness})
    texts, pairs = result.table.text("Publisher").to_list(), result.positioning
    expected = [
        likeness(texts[left], texts[right]) if texts[left] and texts[right] else np.nan
        for left, right in zip(pairs.left, pairs.right, strict=True)
    ]
    assert np.isnan(expected).any()
    np.testing.assert_allclose(result.matching.values[:, -1], expected, rtol=1e-6)
    assert result.matching.columns[-1].name == "Publisher: likeness"
    assert book_f1(result.pairs) > 0.95


def test_a_function_is_called_once_per_distinct_pair_and_may_pass():
    calls, table = [], barm.Table.of({"name": ["b", "a", None, "b", "a"]})
    measure = barm.load("value matcher", barm.Step(lambda *pair: calls.append(pair)).plugin)
    scores = measure.prepare(table, ("name",), barm.Statistics())(np.array([0, 3, 0, 1]), np.array([1, 4, 2, 3]))
    assert sorted(calls) == [("a", "b"), ("b", "a")]
    assert np.isnan(scores).all()


def test_a_comparison_gives_a_function_the_say():
    names, anagram = {"name": ["listen", "silent", "enlist", "banana"]}, lambda a, b: sorted(a) == sorted(b)
    strong = barm.Comparison(anagram, ("name",), barm.Prior(agreement=40, conflict=40))

    def every_pair(table):
        return barm.BlockingMatrix.from_pairs(table, *np.triu_indices(len(table)))

    assert barm.dedupe(names, measure=strong, blocker=every_pair).entities["cluster"].to_list() == [1, 1, 1, 2]


def test_a_measure_by_name_is_the_same_on_the_command_line(cli, books):
    plan = barm.Plan.from_toml(cli("plan", *books, "--measure", "Title=shared_trigrams:over=shorter").stdout)
    assert plan == barm.infer_plan(*books, measure={"book_title": "shared_trigrams:over=shorter"})
    assert (plan.comparisons[-1].attributes, plan.comparisons[-1].options) == (("Title",), {"over": "shorter"})


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda given: barm.Step(given).name)
def test_a_classifier_links_the_books_and_keeps_the_contract(books, book_f1, classifier):
    assert book_f1(barm.link(*books, matcher=classifier).pairs) > 0.9
    assert not hasattr(classifier, "classes_")
    check_plugin("record matcher", classifier)


def test_an_object_that_fits_a_protocol_serves_as_it_is_and_is_left_unfitted(books):
    matcher = barm.load("record matcher", "logistic")
    plan = barm.infer_plan(*books)
    plan = evolve(plan, clusterer=barm.Step(barm.load("clusterer", plan.clusterer.plugin, **plan.clusterer.options)))
    assert barm.link(*books, plan=plan, matcher=matcher).pairs.equals(barm.link(*books).pairs)
    assert not len(matcher.dump()["weights"])


@pytest.mark.parametrize("options", [{"measure": {"Title": likeness}}, {"matcher": GaussianNB()}])
def test_nothing_unpackaged_is_stored(books, tmp_path, options):
    result = barm.link(*books, **options)
    for store in (result.plan.to_toml, lambda: result.model.save(tmp_path / "model")):
        with pytest.raises(barm.BarmError, match=r"cannot hold (likeness|GaussianNB); package it"):
            store()
    assert not list(tmp_path.iterdir())


def test_steps_are_equal_only_for_the_same_object_and_reach_other_processes():
    assert barm.Step(likeness) == pickle.loads(pickle.dumps(barm.Step(likeness))) != barm.Step("likeness")
    assert barm.Step(lambda a, b: 0) != barm.Step(lambda a, b: 1)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"measure": {"Titel": likeness}}, "no compared column named 'Titel'; did you mean 'Title'"),
        ({"measure": likeness}, "names no column"),
        ({"measure": "jaro"}, "names no column"),
        ({"measure": {"Title": 3}}, "int cannot serve as a value matcher"),
        ({"measure": {"Title": lambda a, b: len(a)}}, "'<lambda>' broke its contract: .* outside 0 to 1"),
        ({"measure": {"Title": lambda a: 1}}, "'<lambda>' failed with TypeError.*; mend it"),
        ({"matcher": likeness}, "likeness cannot serve as a record matcher"),
        ({"matcher": StandardScaler()}, "StandardScaler cannot serve as a record matcher"),
        ({"blocker": lambda table: [(0, 1)]}, "must return a BlockingMatrix"),
    ],
)
def test_a_mistake_is_named(books, options, complaint):
    with pytest.raises(barm.BarmError, match=complaint):
        barm.link(*books, **options)


def test_the_checks_and_adapters_need_neither_scikit_learn_nor_pytest():
    code = "import sys, barm_core.testing; print(*sys.modules)"
    assert not {"sklearn", "pytest"} & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
