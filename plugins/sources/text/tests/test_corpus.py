import json

import polars as pl
import pytest

import barm_core as barm
from barm_text import Corpus, spellings

TEXT = "Zoë Quenby left Velmour.\nQuenby likes Velmour."
ROWS = [(0, 10, "Zoë Quenby", "PER"), (16, 23, "Velmour", "LOC"), (25, 31, "Quenby", "PER"), (38, 45, "Velmour", "LOC")]
SPANS = pl.DataFrame([("a", *row) for row in ROWS], ["doc_id", "start", "end", "text", "type"], orient="row")
DOCUMENTS = {"id": ["a"], "text": [TEXT]}


def marked(text):
    """A corpus of one document, with its names in square brackets."""
    plain, spans = "", []
    for place, part in enumerate(text.replace("]", "[").split("[")):
        spans += [("1", len(plain), len(plain) + len(part), part, "ORG")] * (place % 2)
        plain += part
    return Corpus.read({"text": [plain]}, pl.DataFrame(spans, SPANS.columns, orient="row"))


def test_a_row_per_spelling():
    table = spellings(DOCUMENTS, SPANS)
    assert table.select("text", "count", "type").rows() == [
        ("Velmour", 2, "LOC"),
        ("Quenby", 1, "PER"),
        ("Zoë Quenby", 1, "PER"),
    ]
    assert table["contexts"][0].to_list() == [
        "Zoë Quenby left <> Quenby likes Velmour",
        "Zoë Quenby left Velmour Quenby likes <>",
    ]
    assert spellings(DOCUMENTS, SPANS, min_frequency=2)["text"].to_list() == ["Velmour"]


def test_order_and_repeats_of_spans_change_nothing():
    assert spellings(DOCUMENTS, pl.concat([SPANS.reverse(), SPANS])).equals(spellings(DOCUMENTS, SPANS))


def test_offsets_and_accents_as_other_programs_write_them():
    documents = {"id": ["a"], "text": [" " * 1000 + "Zoë"]}
    starts = ["1000", "1,000", "1.000", "1 000", "1000.0", "1.000,00", "1E+03"]
    spans = pl.DataFrame({"doc_id": "a", "start": starts, "end": 1003, "text": "Zoe\u0308"})
    assert Corpus.read(documents, spans).mentions["start"].to_list() == [1000] * 7


def test_a_context_has_25_words_a_side_and_an_ideograph_is_a_word():
    (context,) = marked("port " * 40 + "[Tarsk]" + "港" * 40).spellings()["contexts"][0]
    assert context.split() == ["port"] * 25 + ["<>"] + ["港"] * 25


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    (tmp_path / "a.txt").write_text(TEXT, encoding, newline=newline)
    lines = "\n" + json.dumps({"ID": "a", "Text": TEXT, "year": 1}, ensure_ascii=False) + "\n"
    (tmp_path / "a.jsonl").write_text(lines, encoding, newline=newline)
    (tmp_path / "a.json").write_text(f"[{lines}]", encoding, newline=newline)
    for documents in (tmp_path, *tmp_path.iterdir()):
        for spans in (SPANS, SPANS.drop("text"), SPANS.with_columns(doc_id=pl.lit("a.txt"))):
            assert Corpus.read(documents, spans).mentions.equals(SPANS)


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        (SPANS.with_columns(pl.col("start") + 1), "span 1 is 'Zoë Quenby', but document 'a' has 'oë Quenby'"),
        (SPANS.drop("text").with_columns(pl.col("start", "end") + 1), "many spans cut a word"),
        (SPANS.with_columns(end=99), "ends at 99, but document 'a' has 46 characters"),
        (SPANS.with_columns(start=-1), "the start of span 1 is '-1'"),
        (SPANS.with_columns(end=pl.lit("ten")), "the end of span 1 is 'ten'"),
        (SPANS.with_columns(end="start").drop("text"), "holds no text"),
        (SPANS.with_columns(doc_id=pl.lit("b")), "names the document 'b', which is not there"),
        (SPANS.drop("end"), "no column named end"),
        (None, "say where the names are"),
    ],
)
def test_bad_spans_are_refused(spans, message):
    with pytest.raises(barm.BarmError, match=message):
        Corpus.read(DOCUMENTS, spans)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b'{"id": "a", "text": "x"}\n[1]', "line 2 is not a JSON object"),
        (b'{"id": "a", "text": "x"}\n{"id": "a", "text": "y"}', "uses the id 'a' twice"),
        (b'{"id": "a", "text": "x"}\n{"text": "y"}', "no 'id' for document 2"),
        (b'{"id": "a", "story": "x"}', "no column named text"),
        (b"\x00\x81\x8d\x00", "is not text"),
    ],
)
def test_bad_documents_are_refused(tmp_path, content, message):
    (tmp_path / "a.jsonl").write_bytes(content)
    with pytest.raises(barm.BarmError, match=message):
        Corpus.read(tmp_path / "a.jsonl", SPANS)


@pytest.mark.parametrize(
    "tags",
    ["B-PER I-PER B-PER O B-LOC B-LOC", "I-PER I-PER B-PER O I-LOC I-LOC", "B-PER E-PER S-PER O S-LOC S-LOC"],
    ids=["IOB2", "IOB1", "BIOES"],
)
def test_conll_tags(tmp_path, tags):
    lines = "-DOCSTART- O\n\n# a note\nZoë X {}\nQuenby X {}\nOla X {}\n# X {}\nTarsk X {}\n\nVelmour X {}\n"
    (tmp_path / "news.conll").write_text(lines.format(*tags.split()) * 2, "utf-8")
    corpus = Corpus.read(tmp_path / "news.conll")
    names = [("Zoë Quenby", "PER"), ("Ola", "PER"), ("Tarsk", "LOC"), ("Velmour", "LOC")]
    assert corpus.mentions.select("text", "type").rows() == names * 2
    assert corpus.documents == dict.fromkeys(["news-1", "news-2"], "Zoë Quenby Ola # Tarsk \nVelmour")


def test_plain_text_is_not_conll(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    with pytest.raises(barm.BarmError, match="line 1 has no tag"):
        Corpus.read(tmp_path, conll=True)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("[Vel¬][mour]", {"Velmour"}),
        ("[Vel-]\n[mour]", {"Velmour"}),
        ("[Vel¬]mour is", {"Velmour"}),
        ("[Bank of] [Tarsk]", {"Bank of Tarsk"}),
        ("[Bank] [of Tarsk]", {"Bank of Tarsk"}),
        ("[Tarsk] [Velmour]", {"Tarsk", "Velmour"}),
        ("[Bank of], [Tarsk]", {"Bank of", "Tarsk"}),
        ("[Tarsk-] and [Velmour]-based", {"Tarsk-", "Velmour"}),
    ],
)
def test_a_name_cut_in_two_is_mended(text, names):
    assert set(marked(text).spellings()["name"]) == names


def test_a_conll_file_is_a_table_of_its_mentions(tmp_path):
    (path := tmp_path / "news.conll").write_text("Ada B-PER\nLund I-PER\nleft O\nOslo B-LOC\n")
    assert barm.Input.read(path, "").frame.rows() == [
        ("news-1", 0, 8, "Ada Lund", "PER"),
        ("news-1", 14, 18, "Oslo", "LOC"),
    ]
