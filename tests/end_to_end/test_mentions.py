import doctest
import re
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest

import barm_text

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "text.md").read_text(encoding="utf-8")
DOCUMENTS, SPANS = DOCS / "examples/news/documents.jsonl", DOCS / "examples/news/spans.csv"


def grouped(names):
    return {frozenset(texts) for texts in names.group_by("cluster").agg("text")["text"] if len(texts) > 1}


def one_document(*names):
    """Each name is a text and a type, in a sentence of its own."""
    text, spans = "", []
    for place, (name, type_) in enumerate(names):
        spans.append(("1", len(text), len(text) + len(name), name, type_))
        text += f"{name} {' '.join(f'word{place}x{n}' for n in range(25))}. "
    return barm_text.mentions(
        {"text": [text]}, pl.DataFrame(spans, ["doc_id", "start", "end", "text", "type"], orient="row")
    )


def test_the_example_corpus():
    assert grouped(barm_text.mentions(DOCUMENTS, SPANS).names) == {
        frozenset(group.split("|"))
        for group in [
            "Velmour|Velmur",
            "THA|Tarsk Harbour Authority",
            "UGE|Union of Grain Exporters",
            "Andreï Lemkovoï|Lemkovoi|Mr Lemkovoï",
            "Dr. Mirela Quenby|Quenby",
            "Ostrel|Ostrel Shipping|Ostrel Shipping Ltd",
            "Youssouf Darwazi|Yusuf Darwazi",
        ]
    }


@pytest.mark.parametrize(
    ("one", "other", "type_", "groups"),
    [
        ("Darfur", "Darfour", "LOC", 1),
        ("Lugovoi", "Andreï Lougovoi", "PER", 1),
        ("Lugovoi", "Andreï Lougovoi", None, 1),
        ("Al Qaïda", "al-Qaida", "ORG", 1),
        ("M. Ban", "Ban Ki Moon", "PER", 1),
        ("United States", "United States of America", "LOC", 1),
        ("Conseil de Sécurité", "Conseil de Sécurité de l'ONU", "ORG", 1),
        ("ONU", "Organisation des Nations unies", "ORG", 1),
        ("Bushehr Nuclear Plant", "Completing Bushehr Nuclear Plant", "ORG", 1),
        ("South Africa", "South America", "LOC", 2),
        ("ministère chinois des Affaires étrangères", "Ministère russe des affaires étrangères", "ORG", 2),
        ("Israel", "Palestine", "LOC", 2),
        ("Iran", "Iraq", "LOC", 2),
        ("Iceland", "Ireland", "LOC", 2),
        ("Mr Smith", "Mrs Smith", "PER", 2),
    ],
)
def test_the_papers_examples_and_some_near_misses(one, other, type_, groups):
    assert one_document((one, type_), (other, type_)).names["cluster"].n_unique() == groups


def test_types_are_no_filter_and_no_name_is_a_placeholder():
    names = one_document(("Velmour", "LOC"), ("VELMOUR", "PER"), ("NA", "ORG"), ("National Assembly", "ORG")).names
    assert grouped(names) == {frozenset(["Velmour", "VELMOUR"]), frozenset(["NA", "National Assembly"])}
    assert set(names["canonical"]) == {"Velmour", "National Assembly"}


def test_a_shared_surname_does_not_join_two_people():
    names = one_document(("Ada Quenby", "PER"), ("Ola Quenby", "PER"), ("Quenby", "PER")).names
    assert names.filter(pl.col("text") != "Quenby")["cluster"].n_unique() == 2
    assert names.filter(text="Quenby")["review"].item() is not None


@pytest.mark.parametrize("kept", [0, 1])
def test_no_mention_or_one(kept):
    groups = barm_text.mentions(DOCUMENTS, pl.read_csv(SPANS).head(kept))
    assert groups.names["cluster"].to_list() == groups.mentions["cluster"].to_list() == [1] * kept


def test_the_order_of_the_input_changes_nothing():
    backwards = barm_text.mentions(pl.read_ndjson(DOCUMENTS).reverse(), pl.read_csv(SPANS).reverse())
    assert backwards.names.equals(barm_text.mentions(DOCUMENTS, SPANS).names)


def test_labels_hold(cli):
    Path("labels.csv").write_text("left_id,right_id,label\nVelmour,Velmur,0\nTarsk,Bank of Tarsk,1\n")
    assert cli("mentions", DOCUMENTS, "--spans", SPANS, "--labels", "labels.csv", "-o", "out.csv").exit_code == 0
    found = grouped(pl.read_csv("out.csv"))
    assert {"Tarsk", "Bank of Tarsk"} in found
    assert {"Velmour", "Velmur"} not in found
    refused = cli(
        "mentions", DOCUMENTS, "--spans", SPANS, "--labels", "labels.csv", "--min-frequency", 2, "-o", "o.csv"
    )
    assert "the labels name 'Velmur', which is no spelling here" in refused.output


def test_rare_spellings_keep_their_mentions():
    groups = barm_text.mentions(DOCUMENTS, SPANS, min_frequency=3)
    assert groups.names["text"].to_list() == ["Velmour"]
    assert (len(groups.mentions), groups.mentions["cluster"].count()) == (28, 3)


def test_a_saved_plan_or_model_gives_the_same_groups(cli):
    run = "mentions", DOCUMENTS, "--spans", SPANS, "-o"
    cli(*run, "first.csv", "--save-plan", "plan.toml", "--save-model", "model.barm")
    for option in (["--plan", "plan.toml"], ["--model", "model.barm"]):
        assert cli(*run, "again.csv", *option).exit_code == 0
        assert Path("again.csv").read_bytes() == Path("first.csv").read_bytes()


def test_a_document_in_a_folder_is_never_overwritten(cli):
    Path("a.txt").write_text("Ada")
    assert "would replace a file" in cli("mentions", ".", "--spans", SPANS, "-o", "a.txt").output
    assert Path("a.txt").read_text() == "Ada"


def test_the_manuals_examples(cli):
    shutil.copytree(DOCS / "examples/news", "docs/examples/news")
    command = re.search(r"```sh\n(barm mentions.*?)```", PAGE, re.DOTALL)[1]
    assert cli(*shlex.split(command.replace("\\\n", ""))[1:]).exit_code == 0
    shown = re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
    assert set(shown) <= {",".join(line.split(",")[:4]) for line in Path("names.csv").read_text("utf-8").splitlines()}
    assert len(pl.read_csv("mentions.csv")) == 28
    examples = doctest.DocTestParser().get_doctest(PAGE.replace("```", ""), {}, "text.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed


@pytest.mark.parametrize(
    ("texts", "names", "groups"),
    [
        (["Floods hit New York, the New York Times said."], {"New York": "LOC", "New York Times": "ORG"}, 2),
        (["Iceland beat Ireland on Monday."], {"Iceland": "LOC", "Ireland": "LOC"}, 2),
        (["The United Nations met.", "Aid from the UN came late."], {"United Nations": "ORG", "UN": "ORG"}, 1),
    ],
)
def test_sharing_a_document_is_neither_enough_nor_needed(texts, names, groups):
    spans = [
        {"doc_id": number, "start": text.index(name), "end": text.index(name) + len(name), "type": type_}
        for number, text in enumerate(texts, 1)
        for name, type_ in names.items()
        if name in text
    ]
    found = barm_text.mentions(pl.DataFrame({"text": texts}), pl.DataFrame(spans))
    assert found.names["cluster"].n_unique() == groups


def test_a_lone_surname_goes_with_the_person_in_its_own_document():
    texts = ["Helen Ashgrove spoke. Ashgrove left.", "Tom Ashgrove fell. Ashgrove rose."]
    spans = [
        {"doc_id": str(number), "start": found.start(), "end": found.end(), "type": "PER"}
        for number, text in enumerate(texts)
        for found in re.finditer(r"(?:Helen |Tom )?Ashgrove", text)
    ]
    groups = barm_text.mentions(pl.DataFrame({"id": ["0", "1"], "text": texts}), pl.DataFrame(spans))
    helen, hers, tom, his = groups.mentions["cluster"]
    assert helen == hers != tom == his
