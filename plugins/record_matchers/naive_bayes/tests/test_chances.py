"""Naive Bayes against a worked value, WEKA and scikit-learn."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.naive_bayes import GaussianNB

import barm_core as barm
from barm_naive_bayes import NaiveBayes

WEKA = Path("/usr/share/java/weka.jar")
needs_weka = pytest.mark.skipif(not (WEKA.exists() or os.environ.get("CI")), reason="needs Debian's weka package")


def matrix(values):
    values = np.array(values, float)
    table = barm.Table.of(pl.DataFrame({"name": ["a", "b"]}))
    pairs = barm.PositioningMatrix(table, [0] * len(values), [1] * len(values))
    return barm.MatchingMatrix(values, (barm.Column("m", ("name",)),) * values.shape[1], pairs)


def fitted(matcher, values, labels):
    matcher.fit(matrix(values), np.array(labels, bool), np.ones(len(labels)))
    return matcher


def examples(pairs, gaps):
    random = np.random.default_rng(0)
    labels = random.random(pairs) < 0.3
    values = random.normal(0.4 + 0.2 * labels[:, None], 0.17, (pairs, 4)).clip(0, 1) * [1, 0.5, 1, 0.1]
    return np.where(random.random(values.shape) < gaps, np.nan, values), labels


def weka(classifier, values, labels, path, *options):
    lines = ["@relation pairs", *(f"@attribute a{n} numeric" for n in range(4)), "@attribute r {0.0,1.0}", "@data"]
    lines += [",".join(map(str, row)).replace("nan", "?") for row in np.column_stack([np.float32(values), labels])]
    path.write_text("\n".join(lines))
    return subprocess.check_output(["java", "-cp", WEKA, classifier, "-t", path, "-T", path, *options], text=True)


@needs_weka
@pytest.mark.parametrize("coarse", [False, True])
def test_the_same_chances_as_weka(tmp_path, coarse):
    values, labels = examples(300, gaps=0.15)
    values = np.round(values * 8) / 8 if coarse else values
    report = weka(
        "weka.classifiers.bayes.NaiveBayes", values, labels, tmp_path / "pairs.arff", "-p", "0", "-distribution"
    )
    expected = [float(chance) for chance in re.findall(r",\*?([\d.]+) *$", report, re.M)]
    assert fitted(NaiveBayes(), values, labels).predict(matrix(values)) == pytest.approx(expected, abs=1e-3)


def test_many_distinct_values_come_close_to_plain_normal_densities():
    values, labels = examples(10_000, gaps=0)
    expected = GaussianNB().fit(values, labels).predict_proba(values)[:, 1]
    assert fitted(NaiveBayes(), values, labels).predict(matrix(values)) == pytest.approx(expected, abs=2e-3)


def test_a_class_that_never_varies_has_a_sixth_of_a_step_as_its_deviation():
    # Its own step holds the mass within 3 deviations, and the next that from 3 to 9. The prior odds are 2 to 4.
    own, other = 0.9973002, 0.0013499
    chances = fitted(NaiveBayes(), [[0], [0], [0], [1]], [0, 0, 0, 1]).predict(matrix([[1], [0], [np.nan]]))
    assert chances / (1 - chances) == pytest.approx([own / other / 2, other / own / 2, 1 / 2], rel=1e-4)


def test_sure_pairs_keep_their_order():
    matcher = fitted(NaiveBayes(), np.outer([0, 1], np.ones(30)), [0, 1])
    assert np.all(np.diff(matcher.predict(matrix(np.tri(31, 30, -1)))) > 0)
