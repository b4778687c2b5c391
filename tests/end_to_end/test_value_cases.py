"""Each kind of value is read rightly in a table of its own, and among a few hundred ordinary rows."""

import io
import random
import tomllib
from pathlib import Path

import polars as pl
import pytest

import barm_core as barm

CASES = tomllib.loads(Path(__file__).with_name("value_cases.toml").read_text(encoding="utf-8"))
GIVEN = ["Anna", "Robert", "Helen", "Thomas", "Susan", "Peter", "Alice", "Henry", "Laura", "Martin", "Diana", "Victor"]


def ordinary(headers, rows, seed):
    """Rows that are all different things."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.choice("bcdfghklmnprstvw") + rng.choice("aeiou") for _ in range(rng.randint(2, 4))).title()

    def words(fewest, most):
        return " ".join(word() for _ in range(rng.randint(fewest, most)))

    def digits(count):
        return str(rng.randrange(10 ** (count - 1), 10**count))

    def size():
        return rng.choice(["250g", "500 g", "1kg", "330ml", "2 L", "20mg"])

    cities, brands = ([word() for _ in range(25)] for _ in range(2))
    makers = {
        "name": lambda: f"{rng.choice(GIVEN)} {word()}",
        "first_name": lambda: rng.choice(GIVEN),
        "last_name": word,
        "author authors": lambda: f"{word()}, {rng.choice(GIVEN)[0]}.",
        "company": lambda: f"{words(1, 2)} {rng.choice(['Foods', 'Marine', 'Tools'])} {rng.choice(['Ltd', 'Inc'])}",
        "product": lambda: f"{rng.choice(brands)} {words(2, 3)} {size()}",
        "title booktitle": lambda: words(4, 8),
        "brand publisher": lambda: rng.choice(brands),
        "size": size,
        "address": lambda: f"{digits(3)} {word()} {rng.choice(['St', 'Ave', 'Road'])}",
        "city": lambda: rng.choice(cities),
        "state": lambda: rng.choice(["TX", "OR", "OH", "NY", "CA", "RI", "OK"]),
        "zip": lambda: digits(5),
        "phone home_phone mobile": lambda: f"{digits(3)}-{digits(3)}-{digits(4)}",
        "email email2": lambda: f"{word()}@{word()}.example",
        "website": lambda: f"https://www.{word()}.example",
        "dob": lambda: f"{rng.randint(1940, 2000)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}",
        "year": lambda: str(rng.randint(2000, 2020)),
        "volume number": lambda: str(rng.randint(1, 30)),
        "pages": lambda: f"{(first := rng.randint(1, 900))}-{first + 9}",
        "doi": lambda: f"10.5555/{word()}.{digits(5)}",
        "isbn": lambda: "978" + digits(10),
        "barcode": lambda: digits(12),
        "company_number tax_id vat_number": lambda: digits(9),
        "coordinates": lambda: f"{rng.uniform(30, 60):.4f}, {rng.uniform(-90, 20):.4f}",
    }
    makers = {header: make for names, make in makers.items() for header in names.split()}
    if "coordinates" in headers:
        makers["name"] = lambda: words(2, 3)
    columns = {header: [makers[header]() if header in makers else None for _ in range(rows)] for header in headers}
    return pl.DataFrame(columns | {"id": [f"x{seed}-{row}" for row in range(rows)]}, dict.fromkeys(headers, pl.String))


def table(text, others, seed):
    frame = pl.read_csv(io.StringIO(text), infer_schema=False)
    return pl.concat([frame, ordinary(frame.columns, others, seed)])


@pytest.mark.parametrize(
    ("name", "others"),
    [(name, others) for name in CASES for others in (0, 300) if not (others and name.startswith("countries"))],
)
def test_case(name, others):
    case = CASES[name]
    left = table(case["table"], others, 0)
    if "right" in case:
        found = barm.link(left, table(case["right"], others, 1)).pairs.select("left_id", "right_id").rows()
    else:
        found = barm.dedupe(left).entities.group_by("cluster").agg("id")["id"].to_list()
    ours = [sorted(ids) for ids in found if len(ids) > 1 and not all(id_.startswith("x") for id_ in ids)]
    assert sorted(ours) == case["together"]
