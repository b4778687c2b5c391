import random
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

from barm_core.cli import main

EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"


@pytest.fixture(scope="session")
def books():
    """The paths of the two example tables."""
    return EXAMPLES / "shop.csv", EXAMPLES / "library.csv"


@pytest.fixture(scope="session")
def book_f1():
    truth = set(pl.read_csv(EXAMPLES / "true_matches.csv", infer_schema=False).rows())

    def f1(pairs):
        found = set(pairs.select("left_id", "right_id").rows())
        return 2 * len(found & truth) / (len(found) + len(truth))

    return f1


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and presses any keys."""
    monkeypatch.chdir(tmp_path)
    return lambda *words, keys=None: CliRunner().invoke(main, list(map(str, words)), keys, catch_exceptions=False)


@pytest.fixture(scope="session")
def groups():
    """A result's entities as sets of ids, whatever their numbers and order."""

    def groups(entities, id_="id"):
        return {frozenset(ids) for ids in entities.group_by("cluster").agg(pl.col(id_))[id_].to_list()}

    return groups


@pytest.fixture(scope="session")
def people():
    """Invented people in households, some entered several times with slips and gaps. `person` is the truth."""
    rng = random.Random(7)

    def word(syllables):
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(syllables)).title()

    def slip(text):
        at = rng.randrange(len(text))
        return text[:at] + text[at + 1 :]

    given, surnames, rows = [word(3) for _ in range(150)], [word(4) for _ in range(400)], []
    for household in range(700):
        home = {"surname": rng.choice(surnames), "street": f"{rng.randint(1, 200)} {word(3)} Road"}
        for member in range(rng.choice([1, 1, 2, 3])):
            born = f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            person = {"person": f"{household}.{member}", "given_name": rng.choice(given), "dob": born, **home}
            rows.append(person)
            for _ in range(rng.choice([0, 0, 1, 2])):
                column = rng.choice(["given_name", "surname", "street"])
                rows.append(person | rng.choice([{column: slip(person[column])}, {"street": None}, {}]))
    rng.shuffle(rows)
    return pl.DataFrame(rows).with_row_index("id").with_columns(pl.col("id").cast(pl.String))
