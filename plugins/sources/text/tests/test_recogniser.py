"""The marked tests need the `recogniser` extra, and download a model. `tox -e recogniser` runs them."""

import sys

import pytest

import barm_core as barm
from barm_text import Corpus


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(barm.BarmError, match=r"needs torch.*\[recogniser\]"):
        Corpus.read({"text": ["Ada"]}, recogniser="dslim/bert-base-NER")


@pytest.mark.recogniser
def test_a_real_model_reads_to_the_end_of_a_long_document():
    text = "🙂 Clara Jensen flew to Berlin. " + "It rained all day. " * 200 + "She works for the United Nations."
    found = Corpus.read({"text": ["", text]}, recogniser="dslim/bert-base-NER").mentions
    assert found.select("text", "type").rows() == [
        ("Clara Jensen", "PER"),
        ("Berlin", "LOC"),
        ("United Nations", "ORG"),
    ]
    assert [text[start:end] for start, end in found.select("start", "end").rows()] == found["text"].to_list()


@pytest.mark.recogniser
def test_a_folder_without_a_recogniser_is_refused(tmp_path):
    import transformers

    with pytest.raises(barm.BarmError, match="cannot load the recogniser"):
        Corpus.read({"text": ["Ada"]}, recogniser=tmp_path)
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(barm.BarmError, match="has no tags for names"):
        Corpus.read({"text": ["Ada"]}, recogniser=tmp_path)
