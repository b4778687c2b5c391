"""Writes `stored/`. Run it only with the release installed: the files are what that version wrote."""

import os
import random
import subprocess
import sys
from pathlib import Path

import polars as pl

from barm_questions import Learner, Material, Session
from barm_review.browser.audit import Audit
from barm_review.browser.auditing import summary

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
BOOKS = EXAMPLES / "shop.csv", EXAMPLES / "library.csv"
TRUTH = set(pl.read_csv(EXAMPLES / "true_matches.csv", infer_schema=False).rows())


def barm(*words):
    subprocess.run([sys.executable, "-m", "barm_core", *map(str, words)], check=True)


def link(name, *options):
    barm("link", *BOOKS, *options, "-q", "-o", f"{name}.matches.csv")
    keep(f"{name}.matches.csv", "left_id", "right_id", "score")


def keep(path, *columns):
    pl.read_csv(path, infer_schema=False).select(columns).write_csv(path)


def invent_people():
    rng = random.Random(1)

    def word(syllables):
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(syllables)).title()

    rows = []
    for _ in range(120):
        home = {
            "surname": word(3),
            "street": f"{rng.randint(1, 200)} {word(3)} Road",
            "postcode": rng.randint(10_000, 99_999),
        }
        for _ in range(rng.choice([1, 1, 2])):
            born = f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            rows.append(person := {"given_name": word(3), **home, "dob": born})
            for column in rng.sample(["given_name", "surname", "street"], rng.choice([0, 0, 1, 2])):
                rows.append(person | {column: rng.choice([person[column][:-1], person[column][:-1], None])})
    rng.shuffle(rows)
    pl.DataFrame(rows).with_row_index("id", 1).write_csv("people.csv")


def verdict(material, pair):
    return "match" if tuple(material.ids.gather(pair)) in TRUTH else "non-match"


def answer_questions():
    session = Session(material := Material.read(*BOOKS), "labels.csv")
    learner = Learner(material)
    for number in range(30):
        learner.refit(session.answers)
        pair = learner(session.answers)
        session.answer(pair, "uncertain" if number == 20 else verdict(material, pair), asked=True)
    session.discard(material.ids.index_of("S1100"))


def answer_an_audit():
    material = Material.read(*BOOKS)
    audit = Audit.of(material, material.job.run(), "audit.csv", 50)
    while question := audit.question():
        audit.answer(question[0], verdict(material, question[1]))
    Path("audit.figures.txt").write_text(summary(audit) + "\n")


def label_many():
    barm("block", *BOOKS, "-o", "many.csv")
    pairs = pl.read_csv("many.csv", infer_schema=False).select("left_id", "right_id").sample(900, seed=0)
    pairs.with_columns(label=pl.Series([int(pair in TRUTH) for pair in pairs.rows()])).write_csv("many.csv")


if __name__ == "__main__":
    os.chdir(Path(__file__).with_name("stored"))
    invent_people()
    answer_questions()
    answer_an_audit()
    label_many()
    barm("plan", *BOOKS, "-o", "plan.toml")
    link("logistic", "--save-model", "logistic.barm")
    link("paper", "--preset", "paper", "--save-model", "paper.barm")
    link("answers", "--labels", "labels.csv", "--save-model", "answers.barm")
    link("boosted", "--labels", "many.csv", "--matcher", "boosted:trees=40,rate=0.3", "--save-model", "boosted.barm")
    os.remove("many.csv")
    link("labels", "--labels", "labels.csv")
    for model in ("logistic", "paper", "answers", "boosted"):
        link(model, "--model", f"{model}.barm")
    barm("dedupe", "people.csv", "--save-model", "people.barm", "-q", "-o", "people.entities.csv")
    barm("dedupe", "people.csv", "--model", "people.barm", "-q", "-o", "people.entities.csv")
    keep("people.entities.csv", "id", "cluster", "score")
    truth = EXAMPLES / "true_matches.csv"
    barm("compare", *BOOKS, "--truth", truth, "--only", "blockers", "--blocker", "key", "-o", "comparison.json")
