import numpy as np
import pytest

import barm_core as barm
from barm_core import OR

NAN = float("nan")


def scores(name, columns, pairs, **options):
    table = barm.Table.of(columns)
    compare = barm.load("value matcher", name, **options).prepare(table, (next(iter(columns)),), barm.Statistics())
    left, right = np.array(pairs, np.int32).T.copy()
    np.testing.assert_array_equal(compare(left, right), compare(right, left))
    return compare(left, right).tolist()


@pytest.mark.parametrize(
    ("name", "one", "other", "expected"),
    [
        ("same_quantities", "rice 0.5kg", "Rice 5KG", 0),
        ("same_quantities", "rice 5g", "rice 5kg", 0),
        ("same_quantities", "cola 12 fl oz", "cola 355ml", 1),
        ("same_quantities", "disk 1TB", "disk 1024 GB", 1),
        ("same_quantities", "disk 250GB", "disk 256GB", 0),
        ("same_quantities", "syrup 100mg 200ml", "syrup 200 ml", 1),
        ("same_quantities", "cable 2m", "cable 60W", NAN),
        ("same_premises", "12 oak st apt e", "12 oak st apt w", 0),
        ("same_premises", "12 e oak st apt n", "12 e oak st", 1),
        ("same_premises", "12 n oak st", "12 oak st s", 0),
        ("same_premises", "12 oak st #04", "12 oak st unit 4", 1),
        ("same_premises", "12 oak st", "12 oak st apt 4", NAN),
        ("same_initials", "Bank of New York", "BNY", 1 / (1 + 20 / 15**3)),
        ("same_initials", "Bank of New York", "Bay Node Yard", NAN),
        ("same_site", "Cafe @ Harl Tower", "Harl Tower", 0),
        ("same_site", "Cafe @ Harl Tower", "Harl Tower Cafe", NAN),
        ("same_site", "Kestrel Tools, Dunwick", "Kestrel Tools, Harl", 0),
        ("same_site", "Kestrel Tools, Dunwick", "Kestrel Tools, Dunwik, Kent", NAN),
        ("same_site", "Kestrel Tools, Dunwick", "Kestrel Tools", NAN),
        ("same_value", f"a{OR}b", f"c{OR}b", 1),
        ("same_value", f"a{OR}b", "c", 0),
        ("same_value", f"a{OR}b", None, NAN),
    ],
)
def test_a_pair(name, one, other, expected):
    assert scores(name, {"value": [one, other]}, [(0, 1)]) == pytest.approx([expected], nan_ok=True)


def test_a_bare_decimal_is_one_number():
    texts = {"value": ["pro 0.5", "pro 5", "pro 5.0 500g", "pro 0.50"]}
    assert scores("shared_numbers", texts, [(0, 1), (1, 2), (0, 3)], bare=True) == [0, 1, 1]


def test_an_identifier_with_strangers_says_little():
    columns = {"id": ["1", "1", "1", "2", "2", None], "name": ["Salt", "Ships", "Lamps", "Pageflock", "Verso", "Salt"]}
    found = scores("same_identifier", columns, [(0, 1), (3, 4), (0, 3), (0, 5)], names=["name"])
    assert found == pytest.approx([0.625, 1, 0, NAN], nan_ok=True)
