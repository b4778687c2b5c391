"""Fifty answers to the active learner win back nine tenths of what a spoilt plan loses."""

import random

import polars as pl
import pytest

import barm_core as barm
from barm_questions import Dataset, Learner, Session


def shops(copies):
    """Two lists of invented shops, and their matches. The second has up to `copies` of each."""
    rng, left, right, matches = random.Random(3), [], [], set()

    def word(syllables):
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(syllables)).title()

    def slip(text):
        at = rng.randrange(len(text))
        return text[:at] + text[at + 1 :]

    towns = [word(3) for _ in range(30)]
    days = [f"{rng.randint(1990, 2020)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}" for _ in range(300)]
    for number in range(400):
        shop = {"name": f"{word(3)} {word(4)}", "city": rng.choice(towns), "checked": rng.choice(days)}
        left.append({"id": f"L{number}", **shop})
        for _ in range(rng.randint(1, copies)):
            checked = rng.choice(days) if rng.random() < 0.4 else shop["checked"]
            right.append(shop | {"id": f"R{len(right)}", "name": slip(shop["name"]), "checked": checked})
            matches.add((left[-1]["id"], right[-1]["id"]))
    return pl.DataFrame(left), pl.DataFrame(right), matches


VETO = barm.Comparison("same_value", ("checked",), barm.Prior(agreement=0, conflict=30))
SPOILT = {
    "wrong duplicates": (3, {"duplicates": "no"}),
    "false veto": (1, {"measure": [VETO]}),
    "wrong kind": (1, {"kind": {"checked": "birth_date"}}),
    "narrow blocker": (1, {"blocker": "key:attributes=name"}),
}


def f1(result, matches):
    found = set(result.pairs.select("left_id", "right_id").rows())
    return 2 * len(found & matches) / (len(found) + len(matches))


@pytest.mark.parametrize("fault", SPOILT)
def test_answers_mend(fault, tmp_path):
    copies, options = SPOILT[fault]
    *tables, matches = shops(copies)
    plan = barm.infer_plan(*tables, **options)
    dataset = Dataset.read(*tables, plan=plan)
    learner, session = Learner(dataset), Session(dataset, tmp_path / "labels.csv")
    for number in range(50):
        if not number % 10:
            learner.refit(session.answers)
        if pair := learner(session.answers):
            session.answer(pair, "match" if tuple(dataset.ids.gather(pair)) in matches else "non-match", asked=True)
    mended = barm.link(*tables, plan=plan, labels=session.path)
    sound, spoilt = f1(barm.link(*tables), matches), f1(barm.link(*tables, plan=plan), matches)
    assert sound - spoilt > 0.15
    assert f1(mended, matches) - spoilt >= 0.9 * (sound - spoilt)

    mended.model.save(tmp_path / "model.barm")
    assert f1(barm.link(*tables, model=tmp_path / "model.barm"), matches) - spoilt >= 0.9 * (sound - spoilt)


@pytest.mark.parametrize(("contradicted", "overturned"), [(1, False), (10, True)])
def test_a_declaration_gives_way_only_to_several_labels_and_the_run_says_so(contradicted, overturned, caplog):
    *tables, matches = shops(3)
    pairs = pl.DataFrame(sorted(matches), ["left_id", "right_id"], orient="row").with_columns(label=1)
    twice = pairs.filter(pl.len().over("left_id") == 2)
    result = barm.link(*tables, duplicates="no", labels=twice[: 2 * contradicted])
    assert (result.pairs["left_id"].is_duplicated().sum() > 2 * contradicted) == overturned
    assert ("contradict --duplicates no for table 2" in caplog.text) == overturned
