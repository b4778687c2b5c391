import polars as pl
import pytest

import barm_core as barm

FIRST = ["Anna", "Robert", "Helen", "Thomas", "Susan", "Peter", "Alice", "Henry"]
LAST = ["Venn", "Brekke", "Calder", "Holm", "Adair"]
PEOPLE = [f"{first} {last}" for first in FIRST for last in LAST]


def kind(header, values):
    return barm.infer_plan({header: values, "email": ["orla@example.org"] * len(values)}).attributes[0].kind


@pytest.mark.parametrize(
    ("expected", "values"),
    [
        ("person_name", PEOPLE),
        ("person_name", [f"{last}, {first}" for first in FIRST for last in LAST]),
        ("authors", [f"{one}, {other} and Ivo Lund" for one, other in zip(PEOPLE, reversed(PEOPLE), strict=True)]),
        ("organisation", ["Kestrel Marine Ltd", "Dunwick University", "Brightwell Foods GmbH"]),
        ("title", ["The Ninth Allotment", "Gooseberry Summer", "Maps for Lost Rivers"]),
        ("text", [" ".join(PEOPLE[:20]), " ".join(PEOPLE[20:])]),
        ("date", ["17 March 1984", "2001-06-14", "03/04/14"]),
        ("year", ["1999", "2004.0", "1987"]),
        ("price", ["$6.50", "12,99 €", "£1,200"]),
        ("number", ["3.5", "120", "-7"]),
        ("address", ["8 Alder Road", "221B Quay St.", "Lindenstraße 4"]),
        ("phone", ["202-555-0141", "(202) 555-0100", "+44 20 7946 0000"]),
        ("email", ["petra@example.org", "y.adair@example.com"]),
        ("link", ["https://example.org/a", "www.example.com"]),
        ("code", ["KX-9333", "ab10231", "0044871"]),
        ("category", ["Paperback", "Hardcover"] * 20),
        ("gender", ["F", "M", "female"]),
    ],
)
def test_values_tell_the_kind_under_a_mute_header(expected, values):
    assert kind("column 3", values) == expected


@pytest.mark.parametrize(
    ("header", "values", "expected"),
    [
        ("firstName", ["Orla", "Ivo"], "given_name"),
        ("LAST_NAME", ["Venn", "Lund"], "surname"),
        ("Geburtsdatum", ["17.03.1984"], "birth_date"),
        ("dob", ["30758", "37056"], "birth_date"),
        ("zip", ["02139", "90210"], "postcode"),
        ("ISBN-13", ["9780000000019"], "identifier"),
        ("Town", ["Dunwick"], "city"),
        ("phone", ["petra@example.org"], "email"),
        ("surname", PEOPLE, "person_name"),
        ("first name", PEOPLE, "person_name"),
        ("first name", [f"{one} {other}" for one in FIRST for other in FIRST], "given_name"),
        ("month", ["jan", "april", "may", "june"] * 3, "label"),
    ],
)
def test_the_header_settles_what_values_leave_open_and_no_more(header, values, expected):
    assert kind(header, values) == expected


@pytest.mark.parametrize(
    ("kind_", "spellings", "standard"),
    [
        ("date", ["19840317", "17 March 1984", "17/03/1984", "1984-03-17 00:00:00", "30758"], "1984-03-17"),
        ("birth_date", ["1900-01-01", "01/01/1900", "0000-00-00", "Unknown"], None),
        ("price", ["$1,200.00", "1200", "1 200 EUR"], "1200"),
        ("price", ["0", "0.00", "N/A"], None),
        (
            "phone",
            ["+1 (202) 555-0141", "202.555.0141", "1-202-555-0141", "2025550141.0", "202-555-0141 x12"],
            "2025550141",
        ),
        ("phone", ["+44 (0)20 7946 0000", "020 7946 0000", "0044 20 7946 0000"], "2079460000"),
        ("phone", ["+353 1 555 0100", "01 555 0100"], "15550100"),
        ("email", ["noemail@example.com", "None@example.org"], None),
        ("phone", ["000-000-0000", "999-999-9999", "none"], None),
        ("postcode", ["02139", "2139", "2139.0", "02139-4307"], "2139"),
        ("address", ["8 North Alder Street", "8 N. ALDER ST.", "8 n alder st"], "8 n alder st"),
        ("organisation", ["Q-R-Z Company", "Q.R.Z., L.L.C.", "The QRZ Co. Ltd"], "qrz"),
        ("title", ["Rocky II", "ROCKY 2"], "rocky 2"),
        ("authors", ["Ren&#233;e", "Ren&eacute;e", "RENÉE"], "renée"),
        ("surname", ["Na"], "na"),
        ("surname", ["NA", "n/a", "NULL"], None),
    ],
)
def test_spellings_of_one_value_become_one(kind_, spellings, standard):
    found = set(barm.hooks().barm_standardise(kind=kind_, values=pl.Series(spellings), counts=None, statistics=None))
    assert {value and value.lstrip("0") for value in found} == {standard}
    assert len(found) == 1


@pytest.mark.parametrize(
    ("values", "expected"),
    [(["a61k; c07d", "h04l|g06f", "b65d"], "tags"), (["3:58", "12:04", "1 hr 45 min"], "duration")],
)
def test_lists_and_durations_are_known_by_their_values(values, expected):
    assert barm.hooks().barm_column_kind(header="x", sample=pl.Series(values)) == expected


def test_a_duration_counts_its_smallest_unit():
    written = pl.Series(["3:58", "3m58sec", "1:02:03", "1 hr. 45 min.", "105 min"])
    found = barm.hooks().barm_standardise(kind="duration", values=written, counts=None, statistics=None)
    assert found.to_list() == ["238", "238", "3723", "105", "105"]
