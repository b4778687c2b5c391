"""What the paper's four record matchers promise beyond the contract, and their two commands."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import barm_core as barm

each_matcher = pytest.mark.parametrize("name", ["bayesnet", "c45", "naive_bayes", "svm"])
TABLE = barm.Table.of(pl.DataFrame({"name": ["a", "b"]}))


def matrix(values):
    columns = tuple(barm.Column("measure", (f"column {place}",)) for place in range(values.shape[1]))
    return barm.MatchingMatrix(values, columns, barm.PositioningMatrix(TABLE, [0] * len(values), [1] * len(values)))


def fitted(name, values, labels, weights):
    matcher = barm.load("record matcher", name)
    matcher.fit(matrix(values), labels, np.asarray(weights, float))
    return matcher


def examples(pairs=600):
    random = np.random.default_rng(0)
    labels = random.random(pairs) < 0.2
    values = random.normal(0.3 + 0.35 * labels[:, None], 0.15, (pairs, 4)).clip(0, 1)
    return np.where(random.random(values.shape) < 0.15, np.nan, values), labels, random.integers(0, 4, pairs)


def save(name, matcher, path, trust=1.0):
    step = barm.Step(name)
    parts = {"record_matcher": step, "trainer": step, "clusterer": step, "sources": (barm.SourcePlan({}),)}
    plan = barm.Plan(attributes=(), blockers=(step,), comparisons=(), **parts)
    barm.Model(plan, barm.Statistics(), matcher, barm.Calibration([1.0], trust)).save(path)
    return path


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8")


@each_matcher
def test_it_learns_and_grades(name):
    values, labels, _ = examples(1200)
    chances = fitted(name, values[:600], labels[:600], np.ones(600)).predict(matrix(values[600:]))
    assert np.mean((chances > 0.5) == labels[600:]) > 0.93
    assert len(np.unique(chances.round(3))) > 10


@each_matcher
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.data(), st.integers(2, 25), st.integers(1, 4))
def test_any_lesson_gives_pairwise_probabilities(name, data, pairs, columns):
    def draw(each, count):
        return np.array(data.draw(st.lists(each, min_size=count, max_size=count)))

    values = draw(st.sampled_from([np.nan, 0, 1]) | st.floats(0, 1, width=32), pairs * columns).reshape(pairs, -1)
    values = np.column_stack([values, np.full(pairs, np.nan), np.full(pairs, 0.7)])
    labels = np.append([True, False], draw(st.booleans(), pairs - 2)).astype(bool)
    matcher = fitted(name, values, labels, draw(st.floats(0.01, 50), pairs))
    asked = matrix(np.vstack([values, np.outer([0, 1, np.nan], np.ones(columns + 2))]))
    chances = matcher.predict(asked)
    assert np.all((chances > 0) & (chances < 1))
    assert [matcher.predict(asked[[place]])[0] for place in range(len(asked))] == pytest.approx(chances, rel=1e-12)
    assert matcher.predict(asked[:0]).shape == (0,)


@each_matcher
def test_a_weight_counts_as_that_many_pairs(name):
    values, labels, weights = examples()
    repeated = fitted(name, values.repeat(weights, axis=0), labels.repeat(weights), np.ones(weights.sum()))
    expected = repeated.predict(matrix(values))
    assert fitted(name, values, labels, weights).predict(matrix(values)) == pytest.approx(
        expected, abs=5e-3 if name == "svm" else 1e-9
    )


@each_matcher
def test_a_pair_may_be_in_both_classes(name):
    values, chances = np.repeat([[0.0], [1.0]], 500, axis=0), np.repeat([0.1, 0.8], 500)
    matcher = fitted(name, np.tile(values, (2, 1)), np.repeat([True, False], 1000), np.append(chances, 1 - chances))
    assert matcher.predict(matrix(values[[0, -1]])) == pytest.approx([0.1, 0.8], abs=0.05)


@each_matcher
def test_empty_and_constant_columns_change_nothing(name):
    values, labels, weights = examples()
    padded = fitted(name, np.column_stack([values, np.outer(np.ones(600), [np.nan, 0.7])]), labels, weights)
    expected = fitted(name, values, labels, weights).predict(matrix(values))
    assert padded.predict(matrix(np.column_stack([values, np.ones((600, 2))]))) == pytest.approx(expected)


@each_matcher
def test_fitting_again_forgets(name):
    values, labels, weights = examples()
    matcher = fitted(name, values[:, :2], ~labels, weights)
    matcher.fit(matrix(values), labels, weights.astype(float))
    assert np.array_equal(
        matcher.predict(matrix(values)), fitted(name, values, labels, weights).predict(matrix(values))
    )


@each_matcher
def test_a_saved_model_scores_alike_without_the_libraries_that_fitted_it(name, tmp_path):
    values, labels, weights = examples()
    matcher = fitted(name, values, labels, weights)
    path = save(name, matcher, tmp_path / "saved.barm")
    assert np.array_equal(barm.Model.load(path).matcher.predict(matrix(values)), matcher.predict(matrix(values)))
    program = """
import sys, polars, barm_core as barm
pairs = barm.PositioningMatrix(barm.Table.of(polars.DataFrame({"name": ["a", "b"]})), [0], [1])
matching = barm.MatchingMatrix([[1] * 4], (barm.Column("measure", ("name",)),) * 4, pairs)
print(barm.Model.load(sys.argv[1]).score(matching)[0] > 0.5, {"sklearn", "pgmpy"} & set(sys.modules))
"""
    assert python("-c", program, path).stdout == "True set()\n"


def test_the_net_command_exports_and_draws(tmp_path):
    matcher = fitted("bayesnet", *examples())
    model = save("bayesnet", matcher, tmp_path / "saved.barm")
    assert python("-m", "barm_core", "net", model, "-o", tmp_path / "a.bif", "-o", tmp_path / "a.SVG").returncode == 0
    assert (tmp_path / "a.bif").read_text(encoding="utf-8") == matcher.to_bif()
    assert (tmp_path / "a.SVG").read_text(encoding="utf-8") == matcher.to_svg()


@pytest.mark.parametrize(
    ("trust", "output", "cause"),
    [
        (1, "a.png", "ends in .bif or .svg"),
        (1, "saved.svg", "would replace"),
        (0, "a.svg", "no net was learnt"),
    ],
)
def test_the_net_command_refuses_in_one_line(tmp_path, trust, output, cause):
    model = save("bayesnet", fitted("bayesnet", *examples()), tmp_path / "saved.svg", trust)
    before = model.read_bytes()
    run = python("-m", "barm_core", "net", model, "-o", tmp_path / output)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert cause in run.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_the_net_command_is_light_to_import():
    assert python("-c", "import sys, barm_bayesnet.command; print('numpy' in sys.modules)").stdout == "False\n"


def test_the_tree_command_prints_the_tree(tmp_path):
    matcher = fitted("c45", *examples())
    assert python("-m", "barm_core", "tree", save("c45", matcher, tmp_path / "saved.barm")).stdout == matcher.to_text()


def test_the_tree_command_says_when_nothing_was_learnt(tmp_path):
    run = python("-m", "barm_core", "tree", save("c45", fitted("c45", *examples()), tmp_path / "saved.barm", trust=0))
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert "no tree was learnt" in run.stderr


def test_the_tree_command_is_light_to_import():
    assert python("-c", "import sys, barm_c45.command; print('numpy' in sys.modules)").stdout == "False\n"
