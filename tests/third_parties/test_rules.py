"""Each rule catches a fault that is planted in a sound plugin: the one that `barm new-plugin` writes."""

import re
from importlib import resources

import pytest

import barm_core as barm
from barm_core.plugins import registry
from barm_core.testing import BrokenRule, check_plugin, checks

# A value matcher written at length, since `Measure` keeps most rules by itself.
LENGTHS = """
import re, numpy as np
class Yours:
    def prepare(self, table, attributes, statistics):
        texts = table.text(*attributes).to_list()
        sizes = np.array([np.nan if text is None else len(re.findall(r"\\w", text)) for text in texts], float)
        span = 1 + statistics.range("sizes", sizes)[1]
        def compare(left, right):
            gaps = abs(sizes[left] - sizes[right])
            return 1 - gaps / span
        return compare
"""
SAVED_KEYS = """
        keys = np.random.default_rng().integers(2**62, size=1).astype(np.uint64)
        from barm_core import Counts
        span += statistics.counts("rows", Counts(keys, np.array([2]), 2 + len(statistics.dump()["counts"]))).total
        def compare"""
KEYS, FIT = "        rows = keys", "        scores = _filled(matching)\n"
FAULTS = [
    ("blocker", "options", "@frozen\nclass YoursBlocker:", "class YoursBlocker:\n    def __init__(self, k=1): ...\n"),
    ("blocker", "same_elsewhere", KEYS, "        keys = keys.map_elements(lambda key: hash(key) % 9)\n" + KEYS),
    ("blocker", "finds_pairs", "<= self.largest", "> self.largest"),
    ("blocker", "tiny_tables", KEYS, "        keys[0]\n" + KEYS),
    ("blocker", "missing_values", KEYS, "        [key.strip() for key in keys]\n" + KEYS),
    ("blocker", "odd_values", "table.text(*self.attributes)", "table.values.to_series()"),
    ("blocker", "other_scripts", ".str.head(self.letters)", ".str.extract('([a-z]+)')"),
    ("value matcher", "same_again", "span = 1 +", "span = self.span = getattr(self, 'span', 1) +"),
    ("value matcher", "score_range", "1 - gaps / span", "2 - gaps / span"),
    ("value matcher", "higher_is_alike", "1 - gaps / span", "gaps / span"),
    ("value matcher", "tiny_tables", 'statistics.range("sizes", sizes)[1]', "max(sizes)"),
    ("value matcher", "missing_values", "np.nan if", "0 if"),
    ("value matcher", "odd_values", "table.text(*attributes)", "table.values[attributes[0]]"),
    ("value matcher", "other_scripts", "\\w", "[a-z]"),
    ("value matcher", "chunks", "gaps / span", "gaps / np.nanmax(gaps, initial=1)"),
    (
        "value matcher",
        "all_pairs",
        "\n        return compare",
        "\n        return compare\n    prepare_all_pairs = prepare",
    ),
    ("value matcher", "partitions", 'statistics.range("sizes", sizes)[1]', "np.nansum(sizes)"),
    ("value matcher", "save_and_load", "\n        def compare", SAVED_KEYS),
    ("record matcher", "learns", "return barm.probability(", "return 1 - barm.probability("),
    ("record matcher", "weights", FIT, FIT + "        weights = np.ones(len(labels))\n"),
    ("record matcher", "tiny_tables", FIT, FIT + "        scores[9]\n"),
    ("record matcher", "missing_values", "np.isnan(matching.values)", "False"),
    (
        "record matcher",
        "other_records",
        FIT,
        FIT + "        ''.join(matching.positions.table.text()).encode('latin-1')\n",
    ),
    ("record matcher", "chunks", "[column.prior.neutral for column in matching.columns]", "len(matching) / 1000"),
    ("record matcher", "save_and_load", '"bias": self._bias', '"bias": 0'),
    ("trainer", "teaches", "1.0 if np.isnan(odds) else odds", "1.0"),
    ("trainer", "tiny_tables", "labels.all() or not labels.any()", "False"),
    (
        "trainer",
        "missing_values",
        "matching.prior_log_odds()",
        "np.array([int(9 * row[0]) - 4 for row in matching.values])",
    ),
    ("trainer", "labels", "verdicts == 1", "priors > 0"),
    ("clusterer", "threshold", "constraints.threshold", "0.5"),
    ("clusterer", "tiny_tables", "np.arange(len(pairs.table)", "np.arange(pairs.right.max() + 1"),
    ("clusterer", "labels", "verdicts == 0]", "verdicts == 2]"),
    ("clusterer", "duplicates", "not repeats.any()", "True"),
    ("clusterer", "must_agree", "differ or ", ""),
    ("clusterer", "partitions", "constraints.threshold", "scores.sum() / (len(scores) or 1)"),
    ("source", "round_trip", "default=str)", "default=str).replace('007', '7')"),
    ("source", "tiny_tables", "frame.to_dict(as_series=False)", "frame.to_dict(as_series=False) if len(frame) else {}"),
    ("source", "missing_values", "frame.to_dict", "frame.fill_null('None').to_dict"),
    ("source", "other_scripts", 'str), encoding="utf-8"', 'str, ensure_ascii=False), "ascii", "replace"'),
    (
        "source",
        "nothing_there",
        "Path(location).read_bytes()",
        "Path(location).read_bytes() if Path(location).exists() else '{}'",
    ),
    ("command", "command", '@click.command("yours")', ""),
    ("hooks", "known_hooks", "@barm.hookimpl\ndef barm_presets", "def barm_presets"),
    ("hooks", "answers", '.replace("", None)', ".drop_nulls()"),
]


@pytest.fixture
def plant(install):
    def plant(kind, sound="", faulty=""):
        template = resources.files("barm_scaffold").joinpath("templates", f"{kind.replace(' ', '_')}.py")
        code = LENGTHS if kind == "value matcher" else template.read_text("utf-8")
        assert sound in code
        target = {"hooks": "", "command": ":command"}.get(kind)
        install(
            kind,
            code.replace(sound, faulty),
            target=":" + re.search(r"Yours\w*", code)[0] if target is None else target,
        )

    return plant


@pytest.mark.parametrize(("kind", "rule", "sound", "faulty"), FAULTS, ids=[" ".join(fault[:2]) for fault in FAULTS])
def test_a_rule_catches_its_fault(plant, kind, rule, sound, faulty):
    plant(kind, sound, faulty)
    settings = {"sample": {"plate": ["AB 12", "CD 34", "EF 56"]}} if kind == "hooks" else {}
    (check,) = (check for check in checks(kind, "mine", **settings) if str(check) == rule)
    with pytest.raises(
        BrokenRule, match=rf"^The {kind} 'mine' breaks the rule `{rule}`: .+\n  Found: (?s:.+)To mend it: .+"
    ) as broken:
        check()
    assert not isinstance(broken.value.__cause__, barm.PluginError), "the fault stopped it from loading"


@pytest.mark.parametrize("kind", registry.GROUPS)
def test_without_a_fault_all_rules_hold_and_each_has_a_fault_above(plant, kind):
    plant(kind)
    check_plugin(kind, "mine", skip=["same_elsewhere"] * (kind not in ("blocker", "source", "command", "hooks")))
    planted = {rule for its_kind, rule, *_ in FAULTS if its_kind == kind or rule == "options" or "same_" in rule}
    assert set(map(str, checks(kind, "mine"))) <= planted


def test_all_broken_rules_are_told_at_once_unless_skipped():
    def distance(one, other):
        return abs(len(one) - len(other))

    with pytest.raises(BrokenRule, match=r"(?s)'distance' breaks the rule `score_range`.*`higher_is_alike`"):
        check_plugin("value matcher", distance)
    with pytest.raises(BrokenRule, match="higher_is_alike"):
        check_plugin("value matcher", lambda one, other: one != other)
    check_plugin("value matcher", lambda one, other: one != other, skip=["higher_is_alike"])
    with pytest.raises(barm.BarmError, match="did you mean 'chunks'"):
        check_plugin("value matcher", distance, skip=["chunk"])


def test_a_plugin_that_does_not_load_is_told_so_once():
    with pytest.raises(BrokenRule, match="did you mean 'topk'") as broken:
        check_plugin("blocker", "tpok")
    assert str(broken.value).count("breaks the rule") == 1


def test_a_measure_for_special_values_is_checked_on_its_own_sample():
    def same_isbn(one, other):
        return one == other if one.startswith("978") and other.startswith("978") else None

    with pytest.raises(BrokenRule, match="pass your own as `sample=`"):
        check_plugin("value matcher", same_isbn)
    check_plugin("value matcher", same_isbn, sample={"isbn": [9780000000002, 9780000000019, 9780000000026]})
