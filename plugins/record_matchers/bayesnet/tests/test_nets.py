"""The net against the paper's worked example, pgmpy's variable elimination and WEKA's discretisation."""

import itertools
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader
from sklearn.datasets import load_iris

import barm_core as barm
from barm_bayesnet.arrows import add_arrows
from barm_bayesnet.discretising import MOST_BINS, find_cuts, states_of
from barm_bayesnet.matcher import BayesNet
from barm_bayesnet.sample import Sample

WEKA = Path("/usr/share/java/weka.jar")
TABLE_3 = np.array(
    [[1, 1, 0.5, 0.5], [1, 0, 0.5, 0.5], [0, 0, 0.5, 0.5], [0, 0, 0.5, 0.5], [0, 1, 0.5, 0.5], [1, 0.5, 0.5, 0.5]]
)
MATCHES = np.array([1, 0, 0, 0, 0, 1], bool)
R, T, A, P, Y = range(5)


def matrix(values, names="TAPYBC"):
    values = np.array(values, float)
    columns = tuple(barm.Column("m", (name,)) for name in names[: values.shape[1]])
    table = barm.Table.of(pl.DataFrame({"name": ["a", "b"]}))
    return barm.MatchingMatrix(values, columns, barm.PositioningMatrix(table, [0] * len(values), [1] * len(values)))


def fitted(matcher, values, labels, *names):
    matcher.fit(matrix(values, *names), labels, np.ones(len(labels)))
    return matcher


def examples(seed, gaps=0.2):
    """Three attributes, each with two related measures."""
    random = np.random.default_rng(seed)
    labels = random.random(1500) < 0.3
    likeness = random.normal(0.35 + 0.3 * labels[:, None], 0.2, (1500, 3)).repeat(2, axis=1)
    values = random.normal(likeness, 0.08).clip(0, 1).round(3)
    return np.where(random.random(values.shape) < gaps, np.nan, values), labels


class Figure2(BayesNet):
    def _structure(self, sample):
        return (T,), (), (R, T), (), ()


def test_the_information_in_table_3():
    states = np.uint8([MATCHES, TABLE_3[:, 0], TABLE_3[:, 1] * 2, [0] * 6, [0] * 6])
    information = Sample(list(states), [2, 2, 3, 1, 1], np.ones(6)).information
    found = (
        information(R, (A,)),
        information(R, (T,)),
        information(A, (T,)),
        information(A, (R, T)) - information(A, (R,)),
    )
    assert found == pytest.approx([0.5850, 0.4591, 0.2075, 0.0817], abs=5e-5)
    assert information(R, (P, Y)) == information(P, (R,)) == 0


@pytest.mark.parametrize("gap", [0.5, np.nan])
def test_figure_2_is_learnt_up_to_its_ties(gap):
    matcher = fitted(BayesNet(rooted=False, penalty=False), TABLE_3 * [1, 1, 2 * gap, 2 * gap], MATCHES)
    assert sorted(map(sorted, matcher.arrows())) == [["A: m", "T: m"], ["A: m", "match"], ["T: m", "match"]]
    assert matcher.blanket() == ["T: m", "A: m"]
    states = np.uint8([MATCHES, TABLE_3[:, 0], TABLE_3[:, 1] * 2])
    sample = Sample(list(states), [2, 2, 3], np.ones(6))
    weight = sum(sample.information(child, node["parents"]) for child, node in enumerate(matcher.dump()["nodes"][:3]))
    assert weight == pytest.approx(1.1258, abs=5e-5)


def test_figure_2s_posteriors():
    asked = [[1, 1, 0.5, 0.5], [1, 0, 0.5, 0.5], [0, 1, 0.5, 0.5], [0, 0.5, 0.5, 0.5]]
    # The last would be 0/0 without smoothing.
    assert fitted(Figure2(), TABLE_3, MATCHES).predict(matrix(asked)) == pytest.approx([12 / 17, 0.375, 0.2, 1 / 3])


def test_a_missing_member_of_the_blanket_is_summed_out():
    asked = [[1, np.nan, 0.5, 0.5], [np.nan, 1, 0.5, 0.5], [np.nan, 0.5, 0.5, 0.5], [np.nan] * 4]
    # Counted in Table 3: of the rows with T = 1, with A = 1, with A = 1/2, and of all.
    assert fitted(Figure2(smoothing=1e-9), TABLE_3, MATCHES).predict(matrix(asked)) == pytest.approx(
        [2 / 3, 1 / 2, 1, 1 / 3]
    )


@pytest.mark.parametrize("rooted", [True, False])
def test_a_gap_is_no_evidence_even_if_only_matches_had_it(rooted):
    values, labels = examples(0, gaps=0)
    values[labels & (np.arange(1500) % 2 == 0), :4] = np.nan
    matcher = fitted(BayesNet(rooted=rooted), values, labels)
    assert matcher.predict(matrix([[np.nan] * 6])) == pytest.approx(labels.mean(), abs=0.001)


@pytest.mark.parametrize(
    ("seed", "options"),
    list(enumerate([{}, {"parents": 1}, {"rooted": False}, {"rooted": False, "penalty": False, "parents": 3}])),
)
def test_blanket_inference_agrees_with_variable_elimination_on_the_exported_net(seed, options):
    values, labels = examples(seed)
    matcher = fitted(BayesNet(**options), values, labels)
    model = BIFReader(string=matcher.to_bif(), include_properties=True).get_model()
    assert max(len(model.get_parents(node)) for node in model) == matcher.parents
    assert {model.nodes[node]["column"] for node in model.get_markov_blanket("MATCH")} == set(matcher.blanket())
    nodes = sorted(set(model) - {"MATCH"})
    cuts = [np.float32(re.findall(r"[\d.]+", model.nodes[node]["cuts"])) for node in nodes]
    expected = []
    for row in np.float32(values[:60]):
        states = ["missing" if np.isnan(x) else f"bin{np.searchsorted(c, x)}" for x, c in zip(row, cuts, strict=True)]
        answer = VariableElimination(model).query(["MATCH"], dict(zip(nodes, states, strict=True)), show_progress=False)
        expected.append(answer.get_value(MATCH="yes"))
    assert matcher.predict(matrix(values[:60])) == pytest.approx(expected, abs=1e-9)


def test_related_measures_are_joined_and_the_penalty_refuses_the_rest():
    values, labels = examples(0, gaps=0)

    def between_columns(**options):
        arrows = fitted(BayesNet(**options), values, labels).arrows()
        return sorted("".join(sorted(name[0] for name in arrow)) for arrow in arrows if "match" not in arrow)

    assert between_columns() == ["AT", "BC", "PY"]
    assert len(between_columns(penalty=False)) == 5


def test_tied_nets_go_on_until_they_fall_behind():
    # The first arrow ties with its reverse, and only the second of the two leaves room for 2 -> 0.
    scores = {(0, (1,)): 3, (1, (0,)): 3, (0, (2,)): 2}
    assert add_arrows(lambda *family: scores.get(family, 0), [(), (), ()], 1) == ((2,), (0,), ())


def test_arrows_make_no_cycle():
    parents = add_arrows(lambda _, parents: len(parents), [()] * 4, 3)
    assert sorted(map(len, parents)) == [0, 1, 2, 3]
    assert not any(a in parents[b] and b in parents[a] for a, b in itertools.combinations(range(4), 2))


def test_wekas_cuts_on_iris():
    iris = load_iris()
    cuts = [find_cuts(np.float32(column), iris.target, np.ones(150)) for column in iris.data.T]
    assert np.ravel(cuts) == pytest.approx([5.55, 6.15, 2.95, 3.35, 2.45, 4.75, 0.8, 1.75])


@pytest.mark.skipif(not (WEKA.exists() or os.environ.get("CI")), reason="needs Debian's weka package")
@pytest.mark.parametrize("seed", range(3))
def test_the_same_cuts_as_weka(tmp_path, seed):
    values, labels = examples(seed)
    lines = ["@relation pairs", *(f"@attribute a{n} numeric" for n in range(6)), "@attribute r {0.0,1.0}", "@data"]
    lines += [",".join(map(str, row)).replace("nan", "?") for row in np.column_stack([values, labels])]
    (path := tmp_path / "pairs.arff").write_text("\n".join(lines))
    weka = ["java", "-cp", WEKA, "weka.filters.supervised.attribute.Discretize", "-i", path, "-c", "last"]
    headers = re.findall(r"@attribute a\d (.*)", subprocess.check_output(weka, text=True))
    for column, header in zip(values.T, headers, strict=True):
        expected = [float(cut) for cut in re.findall(r"-([\d.]+)\]", header)]
        assert len(expected) > 1
        assert find_cuts(np.float32(column), labels.astype(int), np.ones(1500)) == pytest.approx(expected, abs=1e-6)


def test_bins_close_on_the_right_and_part_adjacent_scores():
    assert states_of(np.float32([0, 0.5, 0.6, np.nan]), np.float32([0.5])).tolist() == [0, 0, 1, 2]
    scores = np.array([np.nextafter(np.float32(1), np.float32(0)), 1], np.float32)
    assert states_of(scores, find_cuts(scores, np.array([0, 1]), np.ones(2))).tolist() == [0, 1]


def test_bins_are_limited():
    cuts = find_cuts(np.linspace(0, 1, 400, dtype=np.float32), np.arange(400) % 2, np.full(400, 1e4))
    assert len(cuts) == MOST_BINS - 1


def test_column_names_stay_text():
    names = [
        'a; }\nvariable b { "c" = /*',
        "<script>&amp;\x00",
        "defaulted, table1 | (x)",
        "氏名 %41",
        "氏名 %41",
        "long " * 40,
    ]
    matcher = fitted(BayesNet(), *examples(0), names)
    model = BIFReader(string=matcher.to_bif(), include_properties=True).get_model()
    assert [unquote(model.nodes[node]["column"]) for node in sorted(model)[1:]] == [f"{name}: m" for name in names]
    assert set(model.edges) == set(matcher.to_pgmpy().edges)
    picture = ElementTree.fromstring(matcher.to_svg())
    assert {element.tag.split("}")[1] for element in picture.iter()} == {"svg", "title", "g", "rect", "text", "path"}
    assert {"<script>&amp; : m", "氏名 %41: m", f"{names[-1]}: m"} <= set(picture.itertext())
    assert sum("→" in text for text in picture.itertext()) == len(model.edges)


def test_a_net_without_arrows_exports():
    matcher = fitted(BayesNet(), [[np.nan, 1], [np.nan, 1]], np.array([True, False]))
    assert not BIFReader(string=matcher.to_bif()).get_model().edges
    assert "T: m" in ElementTree.fromstring(matcher.to_svg()).itertext()
