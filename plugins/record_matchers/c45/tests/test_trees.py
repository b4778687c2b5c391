"""C4.5 against worked values and WEKA's J48."""

import io
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.io import arff
from sklearn.datasets import load_iris

import barm_core as barm
from barm_c45.matcher import C45
from barm_c45.pruning import added_errors
from barm_c45.tree import Cases

WEKA, EXAMPLES = Path("/usr/share/java/weka.jar"), Path("/usr/share/doc/weka/examples")
needs_weka = pytest.mark.skipif(not (WEKA.exists() or os.environ.get("CI")), reason="needs Debian's weka package")


def matrix(values, names="abcdef"):
    columns = tuple(barm.Column("m", (name,)) for name in names[: values.shape[1]])
    table = barm.Table.of(pl.DataFrame({"name": ["a", "b"]}))
    return barm.MatchingMatrix(values, columns, barm.PositioningMatrix(table, [0] * len(values), [1] * len(values)))


def induce(values, arities, classes):
    rows, classes = np.arange(len(classes), dtype=np.int32), np.asarray(classes, np.uint8)
    values = np.ascontiguousarray(values, np.float32)
    return C45().induce(Cases(values, tuple(arities), int(classes.max()) + 1, rows, classes, np.ones(len(rows))))


def class_shares(node, case):
    if not node.test:
        return node.counts / node.weight
    value = case[node.test.column]
    if np.isnan(value):
        return sum(child.weight / node.weight * class_shares(child, case) for child in node.children if child.weight)
    return class_shares(
        node.children[int(value if np.isnan(node.test.threshold) else value > node.test.threshold)], case
    )


def figures(values, arities, classes):
    """Leaves, nodes and training cases got right."""
    root = induce(values, arities, classes)
    guesses = [class_shares(root, case).argmax() for case in np.float32(values).T]
    return len(root.leaves()), len(root.breadth_first()), np.sum(guesses == classes)


@pytest.mark.parametrize(
    ("weight", "errors", "expected"),
    [(6, 0, 1.2378), (16, 1, 1.4757), (14, 5, 1.7611), (16, 0.5, (1.3279 + 1.4757) / 2), (2, 1.6, 0.4)],
)
def test_added_errors(weight, errors, expected):
    assert added_errors(weight, errors, 0.25) == pytest.approx(expected, abs=1e-4)


def test_iris():
    iris = load_iris()
    assert figures(iris.data.T, [0] * 4, iris.target) == (5, 9, 147)


@needs_weka
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("iris", (5, 9, 147)),
        ("diabetes", (20, 39, 646)),
        ("weather.numeric", (5, 8, 14)),
        ("labor", (3, 5, 50)),
        ("vote", (6, 11, 423)),
        ("ionosphere", (18, 35, 350)),
        ("credit-g", (103, 140, 855)),
        ("breast-cancer", (4, 6, 217)),
        ("soybean", (61, 93, 658)),
    ],
)
def test_j48s_figures_on_wekas_examples(name, expected):
    data, about = arff.loadarff(io.StringIO(re.sub("['\"]|(?<=,) +", "", (EXAMPLES / f"{name}.arff").read_text())))
    levels = [about[column][1] or () for column in about]
    values = [
        [np.nan if value == b"?" else known.index(value.decode()) for value in data[column]] if known else data[column]
        for column, known in zip(about, levels, strict=True)
    ]
    assert figures(values[:-1], map(len, levels[:-1]), np.array(values[-1])) == expected


@needs_weka
@pytest.mark.parametrize("seed", range(6))
def test_the_same_tree_and_chances_as_j48(tmp_path, seed):
    random = np.random.default_rng(seed)
    labels = random.random(500) < 0.35
    values = random.normal(0.4 + 0.2 * labels[:, None], 0.17, (500, 5)).clip(0, 1).round(2)
    values[random.random(values.shape) < [0, 0.1, 0.2][seed % 3]] = np.nan
    weights = random.choice([0.5, 1, 1.25], 500) if seed % 2 else np.ones(500)
    options, flags = [
        ({}, []),
        ({"confidence": 0.1, "least": 3}, ["-C", "0.1", "-M", "3"]),
        ({"pruned": False}, ["-U"]),
    ][seed // 2]
    lines = [
        "@relation pairs",
        *(f"@attribute '{name}: m' numeric" for name in "abcde"),
        "@attribute r {non-match,match}",
        "@data",
    ]
    for row, label, weight in zip(values, labels, weights, strict=True):
        lines.append(f"{','.join(map(str, row))},{'match' if label else 'non-match'},{{{weight}}}".replace("nan", "?"))
    (path := tmp_path / "pairs.arff").write_text("\n".join(lines))
    j48 = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", path, "-T", path, *flags]
    tree, answers = (subprocess.check_output(j48 + more, text=True) for more in ([], ["-p", "0", "-distribution"]))

    matcher = C45(smoothing=1e-9, **options)
    matcher.fit(matrix(values), labels, weights)
    ours, theirs = (
        re.findall(r"^([| ]*\w: m \S+ [\d.]+)(?:.*\(([\d.]+))?", text, re.M) for text in (matcher.to_text(), tree)
    )
    assert len(ours) > 10
    assert [test for test, _ in ours] == [test for test, _ in theirs]
    assert [float(w or 0) for _, w in ours] == pytest.approx([float(w or 0) for _, w in theirs], abs=0.011)
    chances = [float(chance) for chance in re.findall(r",\*?([\d.]+) *$", answers, re.M)]
    assert matcher.predict(matrix(values)) == pytest.approx(chances, abs=1e-3)


def test_a_missing_value_goes_down_both_branches():
    values = np.array([[0.25]] * 6 + [[0.75]] * 2 + [[np.nan]] * 4)
    matcher = C45()
    matcher.fit(matrix(values, ["x\n\x1by"]), np.array([0] * 6 + [1] * 2 + [0, 0, 0, 1], bool), np.ones(12))
    assert matcher.to_text() == (
        "x  y: m <= 0.25: non-match (9.0/0.75)\nx  y: m > 0.25: match (3.0/0.75)\n\nLeaves: 2. Nodes: 3.\n"
    )
    root = 3.5 / 13
    low, high = (0.75 + root) / 10, (2.25 + root) / 4
    assert matcher.predict(matrix(values[[0, 6, 8]])) == pytest.approx([low, high, 0.75 * low + 0.25 * high])


def test_two_rows_make_a_leaf():
    matcher = C45()
    matcher.fit(matrix(np.eye(2)), np.array([True, False]), np.ones(2))
    assert matcher.to_text() == "non-match (2.0/1.0)\n\nLeaves: 1. Nodes: 1.\n"


@pytest.mark.parametrize("columns", [[0, 0, -1], [-1, 0, -1], [0, -1]])
def test_a_damaged_tree_is_refused(columns):
    state = {"names": ["a"], "columns": np.int32(columns), "thresholds": np.zeros(3), "counts": np.ones((3, 2))}
    with pytest.raises(ValueError, match="do not form a tree"):
        C45().restore(state)
