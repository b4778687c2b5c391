"""The machine against WEKA's SMO, and scikit-learn's exact solver and calibration."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

import barm_core as barm
from barm_svm import MOST_FOR_SMO, SVM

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
def test_the_same_plane_as_smo(tmp_path):
    values, labels = examples(300, gaps=0.15)
    report = weka("weka.classifiers.functions.SMO", values, labels, tmp_path / "pairs.arff")
    weights = [float(weight) for weight in re.findall(r"(-?[\d.]+) \* \(normalized\)", report)]
    bias = float("".join(re.search(r"^ ([+-]) +([\d.]+)$", report, re.M).groups()))
    expected = minmax_scale(np.where(np.isnan(values), np.nanmean(values, axis=0), values)) @ weights + bias
    assert fitted(SVM(missing="mean"), values, labels).margins(matrix(values)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("pairs", "tolerance"), [(300, 0.002), (MOST_FOR_SMO + 1, 0.02)])
def test_both_solvers_give_the_exact_machines_calibrated_chances(pairs, tolerance):
    values, labels = examples(pairs, gaps=0)
    scaled = minmax_scale(values)
    exact = CalibratedClassifierCV(FrozenEstimator(SVC(kernel="linear").fit(scaled, labels))).fit(scaled, labels)
    chances = fitted(SVM(), values, labels).predict(matrix(values))
    assert chances == pytest.approx(exact.predict_proba(scaled)[:, 1], abs=tolerance)


def test_a_gap_is_not_a_disagreement_when_matches_are_rare():
    values, labels, asked = [[0]] * 90 + [[1]] * 10, [0] * 90 + [1] * 10, matrix([[0], [np.nan], [1]])
    assert fitted(SVM(), values, labels).margins(asked) == pytest.approx([-1, 0, 1], abs=0.01)
    assert fitted(SVM(missing="mean"), values, labels).margins(asked) == pytest.approx([-1, -0.8, 1], abs=0.01)


def test_two_rows_give_platts_targets():
    assert fitted(SVM(), [[0.2], [0.9]], [0, 1]).predict(matrix([[0.2], [0.9]])) == pytest.approx(
        [1 / 3, 2 / 3], abs=0.01
    )
