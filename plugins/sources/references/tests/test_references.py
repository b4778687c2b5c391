import json

import bibtexparser
import polars as pl
import pytest
import rispy

import barm_core as barm

RIS = """1.
TY  - JOUR
T1  - Winter torpor in Müller's shrews: 50% less
  snow & more
A1  - Wang, Y.
A1  - Wang, Y.
Y1  - 2019/03//
JF  - Alpine Ecology
VL  - 12
SP  - 101
EP  - 109
DO  - https://doi.org/10.5555/ae.12_1
KW  - torpor
KW  - shrews
M3  - Article
ZZ  - an unknown tag
ER  -

Link to the full text: https://example.org

TY  - CHAP
TI  - Lighthouses and the state
AU  - Rasmussen, G.
SN  - 9781555501235
ER  -
"""
BIBTEX = r"""@string{ae = "Alpine"}
@Article{wang,
  title = {Winter torpor in {M\"{u}ller}'s shrews: 50% less snow \& more},
  author = "Wang, Y. and Wang, Y.", year = 2019, journal = ae # " Ecology", volume = {12}, pages = {101--109},
  doi = {10.5555/ae.12_1}, grant = {one}, grant = {two}
}
@book{wang, title = {Rivers of Tin}, author = {{Belka and Sons}}, isbn = {9781555507770}}
"""
PUBMED = """PMID- 31000001
VI  - 12
DP  - 2019 Mar 4
TI  - Winter torpor in Müller's shrews: 50% less
      snow & more
PG  - 101-109
LID - S0000-0000(19)1 [pii]
LID - 10.5555/ae.12_1 [doi]
FAU - Wang, Y.
FAU - Wang, Y.
JT  - Alpine Ecology
MH  - Hibernation
"""
WOS = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Wang, Y. (yw@example.org)
   Wang, Y.
TI Winter torpor in Müller's shrews: 50% less
   snow & more
SO Alpine Ecology
VL 12
BP 101
EP 109
DI 10.5555/ae.12_1
PY 2019
UT WOS:0001
ER

EF
"""
WOS_TABLE = "PT\tAU\tTI\tSO\tVL\tBP\tEP\tDI\tPY\n"
WOS_TABLE += "J\tWang, Y.; Wang, Y.\t{}\tAlpine Ecology\t12\t101\t109\t10.5555/ae.12_1\t2019\n"
TITLE = "Winter torpor in Müller's shrews: 50% less snow & more"
PAPER = {"title": TITLE, "authors": "Wang, Y.; Wang, Y.", "year": "2019", "journal": "Alpine Ecology", "volume": "12"}
PAPER |= {"pages": "101-109", "doi": "10.5555/ae.12_1"}
FILES = {"a.ris": RIS, "b.bib": BIBTEX, "c.nbib": PUBMED, "d.ciw": WOS, "e.txt": WOS_TABLE.format(TITLE)}


@pytest.fixture
def saved(tmp_path):
    def saved(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return saved


def read(path):
    return barm.Input.read(path, "").frame


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_columns_under_any_ending(name, saved):
    frame = read(saved(name, FILES[name]))
    assert frame.select(*PAPER).row(0, named=True) == PAPER
    for encoding, line_end in [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]:
        assert read(saved("export.txt", FILES[name].replace("\n", line_end), encoding)).equals(frame)


def test_only_a_book_is_known_by_its_isbn(saved):
    assert read(saved("a.ris", RIS))["isbn"].to_list() == [None, None]
    assert read(saved("b.bib", BIBTEX)).select("authors", "isbn").row(1) == ("Belka and Sons", "9781555507770")


def test_other_text_files_are_still_tables(saved):
    assert read(saved("names.txt", "name\tnote\nTY\t@home\n")).columns == ["name", "note"]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.ris", RIS[:-8], "ends inside the record that begins at line 21"),
        ("a.ris", RIS.replace("TY  - CHAP\n", ""), "line 21 does not begin with TY"),
        ("b.bib", BIBTEX[:-3], "line 7 is not valid BibTeX"),
        ("a.ris", "title,year\n", "holds no RIS"),
    ],
)
def test_a_damaged_file_is_refused(name, text, complaint, saved):
    with pytest.raises(barm.BarmError, match=complaint):
        read(saved(name, text))


@pytest.mark.parametrize("ending", ["ris", "bib"])
def test_merging_keeps_every_field(ending, saved, tmp_path):
    paths, output = [saved(*file) for file in FILES.items()], tmp_path / f"unique.{ending}"
    result = barm.dedupe(*paths)
    assert "exported_fields" not in [attribute.name for attribute in result.plan.attributes]
    result.merged(output=output)
    text = output.read_text(encoding="utf-8")
    if ending == "ris":
        paper, *others = rispy.loads(text)
        assert (paper["title"], paper["authors"], paper["end_page"]) == (TITLE, ["Wang, Y."] * 2, "109")
        assert set(paper["keywords"]) == {"torpor", "shrews", "Hibernation"}
    else:
        library = bibtexparser.parse_string(text)
        paper, *others = library.entries
        assert not library.failed_blocks
        assert (paper["author"], paper["pages"]) == ("Wang, Y. and Wang, Y.", "101--109")
    assert len(others) == 2
    assert read(output).select(*PAPER).row(0, named=True) == PAPER
    fields = pl.concat(map(read, paths))["exported_fields"].drop_nulls()
    for form, tag, value in (field for cell in fields for field in json.loads(cell)["fields"]):
        assert form == "bibtex" or value in text.replace("\\", ""), tag
    assert all(word in text for word in ("31000001", "one", "two", "wang"))


def test_awkward_text_survives_bibtex(tmp_path):
    titles = ["a {b", "c} \\d", "$5 #1 x_y", "p < 0.05 ~ 1--2"]
    barm.write(pl.DataFrame({"title": titles}), tmp_path / "out.bib")
    assert read(tmp_path / "out.bib")["title"].to_list() == titles
