"""Gzip, other encodings and JSON."""

import gzip
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from barm_core import BarmError
from barm_files import Delimited, Json

TABLE = pl.DataFrame({"id": ["007", "8"], "name": ["Holm, Zoë", None]})


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return saved


@pytest.mark.parametrize(
    ("source", "name", "text"),
    [
        (Delimited(), "a.csv.gz", 'id,name\n007,"Holm, Zoë"\n8,\n'),
        (Delimited(), "a.TSV.GZ", "id\tname\n007\tHolm, Zoë\n8\t\n"),
        (Json(), "a.jsonl.gz", '{"id":"007","name":"Holm, Zoë"}\n{"id":"8","name":null}\n'),
    ],
)
def test_gzip_in_and_out(tmp_path, saved, source, name, text):
    source.write(TABLE, str(tmp_path / name))
    assert gzip.decompress((tmp_path / name).read_bytes()).decode() == text
    in_two_parts = gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode())
    for content in gzip.compress(text.encode("utf-16")), in_two_parts, text:
        assert_frame_equal(source.read(saved(name, content)), TABLE)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-12], lambda data: data[:15] + bytes(5) + data[20:], lambda data: data + b"more"]
)
def test_damaged_gzip_is_refused(saved, damage):
    with pytest.raises(BarmError, match=r"a\.csv\.gz is a damaged or incomplete gzip file; copy"):
        Delimited().read(saved("a.csv.gz", damage(gzip.compress(b"id,name\n1,Ann\n2,Bo\n"))))


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Пётр"), ("shift_jis", "山田表"), ("utf-16-le", "Zoë"), ("mac_roman", "Zoë")]
)
def test_a_named_encoding(saved, encoding, name):
    assert Delimited(encoding).read(saved("a.csv", f"id,name\n1,{name}\n".encode(encoding))).row(0) == ("1", name)
    assert Delimited(encoding).read(saved("utf8.csv", f"id,name\n1,{name}\n")).row(0) == ("1", name)
    assert Json(encoding).read(saved("a.jsonl", f'{{"name": "{name}"}}'.encode(encoding))).item() == name


@pytest.mark.parametrize(
    ("encoding", "complaint"),
    [("klingon", "no encoding 'klingon'; name one"), ("utf-8", r"a\.csv: line 3 is not utf-8; .*--encoding")],
)
def test_a_wrong_encoding(saved, encoding, complaint):
    with pytest.raises(BarmError, match=complaint):
        Delimited(encoding).read(saved("a.csv", "id,name\n1,Ann\n2,Zoë\n".encode("cp1252")))


def test_windows_1252_is_shown_to_the_user_since_other_encodings_pass_for_it(saved, caplog):
    Delimited().read(saved("a.csv", "id,name\n1,Dvořák\n".encode("cp1250")))
    assert "Dvoøák" in caplog.text
    assert "--encoding" in caplog.text


words = st.lists(st.sampled_from(["Müller", "Zoë", "O’Dallow", "Peña", "Ann", "€5", "Straße", "Ærø"]), min_size=1)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(words, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_common_encodings_need_no_name(tmp_path_factory, names, encoding):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes("".join(f"{name},x\r\n" for name in ["name", *names]).encode(encoding))
    assert Delimited().read(str(path))["name"].to_list() == names


def test_verbatim_neither_guards_nor_restores(tmp_path):
    frame, path = pl.DataFrame({"id": ["=1+1", "'=2"], "^tags$": [["a"], None]}), tmp_path / "a.csv"
    Delimited(verbatim=True).write(frame, str(path))
    assert path.read_text() == 'id,^tags$\n=1+1,"[""a""]"\n\'=2,\n'
    assert Delimited(verbatim=True).read(str(path))["id"].to_list() == ["=1+1", "'=2"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('\ufeff{"a": "007"}\r\n\r\n{"a": 8, "b": true}', {"a": ["007", "8"], "b": [None, True]}),
        ('{"a": 12345678901234567891}', {"a": [12345678901234567891]}),
        (f'{{"a": {10**50}}}', {"a": [str(10**50)]}),
        ('{"a": NaN, "b": ["x"]}\n{"a": 1.5}', {"a": [None, 1.5], "b": ['["x"]', None]}),
        ('{"a": true}\n{"a": 2}', {"a": ["true", "2"]}),
        ('{"a": {"b": ["x"]}}', {"a": [{"b": ["x"]}]}),
        ('[\n  {"a": 1},\n  {"a": 2, "b": "x"}\n]', {"a": [1, 2], "b": [None, "x"]}),
        ('{"a": 1}\n' * 500 + '{"late": "x"}', {"a": [1] * 500 + [None], "late": [None] * 500 + ["x"]}),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_json_as_programs_write_it(saved, text, expected):
    assert Json().read(saved("a.jsonl", text)).to_dict(as_series=False) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"a": 1}\n\n{"a": 2\n{"a": 3}', "line 3 is not valid JSON at character 8"),
        ('{"a": 1}{"a": 2}', "line 1 is not valid JSON"),
        ('{"a": 1}\n[1]', "line 2 is not a JSON object"),
        ('{"a": 1}\nnull', "line 2 is not a JSON object"),
        ('[{"a": 1},\n{"a": }]', "line 2 is not valid JSON"),
        ('[{"a": 1}, 5]', "item 2 is not a JSON object"),
        ("\n", "is empty"),
        ("[]", "is empty"),
    ],
)
def test_damaged_json_is_refused(saved, text, complaint):
    with pytest.raises(BarmError, match=rf"\A.*a\.jsonl.*{complaint}.*; .*\Z"):
        Json().read(saved("a.jsonl", text))


values = st.none() | st.text(max_size=5)
records = st.fixed_dictionaries(
    {"id": st.integers(-(2**63), 2**63 - 1), "name": values, "tags": st.none() | st.lists(values, max_size=2)}
)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(records, min_size=1, max_size=5), st.booleans())
def test_json_agrees_with_the_json_module(tmp_path_factory, rows, escaped):
    lines, array = (tmp_path_factory.getbasetemp() / name for name in ("any.jsonl", "any.json"))
    lines.write_bytes("\n".join(json.dumps(row, ensure_ascii=escaped) for row in rows).encode())
    table = Json().read(str(lines))
    assert table.to_dicts() == rows
    for path in lines, array:
        Json().write(table, str(path))
    assert list(map(json.loads, lines.read_bytes().splitlines())) == json.loads(array.read_bytes()) == rows
    assert Json().read(str(array)).to_dicts() == rows


@pytest.mark.parametrize(
    "text",
    [
        '{"count": 2, "data": [{"id": "7", "name": "Ann"}, {"id": "8", "name": "Bo"}]}',
        '{"id": {"0": "7", "1": "8"}, "name": {"0": "Ann", "1": "Bo"}}',
        '{"7": {"name": "Ann"},\n "8": {"name": "Bo"}}',
    ],
)
def test_records_within_one_json_object(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert Json().read(str(tmp_path / "a.json")).rows() == [("7", "Ann"), ("8", "Bo")]


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([9007199254740993, 1.5], ["9007199254740993", "1.5"]),
        ([{"n": -9007199254740993}, None, {"n": 0.5}], [{"n": "-9007199254740993"}, None, {"n": "0.5"}]),
        ([[9007199254740993], [0.5]], ["[9007199254740993]", "[0.5]"]),
        ([True, 2], ["true", "2"]),
        ([1e300, 2], [1e300, 2.0]),
        ([10**40, 1], [str(10**40), "1"]),
    ],
)
def test_no_json_value_changes_to_suit_its_neighbours(saved, values, expected, as_array):
    records = [{"id": at, "a": value} for at, value in enumerate(values)]
    text = json.dumps(records) if as_array else "\n".join(map(json.dumps, records))
    assert Json().read(saved("a.json", text)).rows() == list(enumerate(expected))
