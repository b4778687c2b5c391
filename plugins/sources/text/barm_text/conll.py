"""CoNLL files: a word and its tag on each line, and an empty line after each sentence."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from attrs import frozen

from barm_core import BarmError

from .documents import Documents, read_text, text_lines
from .folders import CONLL_ENDINGS, named_files
from .spans import SPANS

_TAG = re.compile(r"O|[BIESLU](-.+)?")
_BREAK = "\n", "O"

Tagged = list[tuple[str, str]]


@frozen
class Conll:
    """Reads the names tagged in a CoNLL file as a table of mentions: `doc_id`, `start`, `end`, `text` and `type`."""

    def read(self, location: str) -> pl.DataFrame:
        return read_conll(Path(location))[1]


def read_conll(path: Path) -> tuple[Documents, pl.DataFrame]:
    """A document's text is its words with spaces between, and a line for each sentence."""
    documents, spans = {}, []
    for name, file in named_files(path, (*CONLL_ENDINGS, ".txt")).items():
        for number, words in enumerate(filter(None, _tagged_documents(file)), 1):
            doc_id = f"{name}-{number}"
            documents[doc_id] = text = "".join(word if word == "\n" else f"{word} " for word, _ in words).rstrip()
            spans += [(doc_id, start, end, text[start:end], type_ or None) for start, end, type_ in _names(words)]
    return documents, pl.DataFrame(spans, SPANS, orient="row")


def _tagged_documents(file: Path) -> Iterator[Tagged]:
    words: Tagged = []
    for number, line in enumerate(text_lines(read_text(file)), 1):
        cells = line.split()
        if not cells:
            words += [_BREAK] if words and words[-1] != _BREAK else []
        elif cells[0] == "-DOCSTART-":
            yield words
            words = []
        elif len(cells) > 1 and _TAG.fullmatch(cells[-1]):
            words.append((cells[0], cells[-1]))
        elif not line.startswith("#"):
            raise BarmError(f"{file}: line {number} has no tag; put the word first, and last a tag such as B-PER or O")
    yield words


def _names(words: Tagged) -> list[tuple[int, int, str]]:
    """Reads IOB1, IOB2, BIOES and BILOU alike."""
    names: list[tuple[int, int, str]] = []
    at, is_open = 0, False
    for word, tag in words:
        place, _, type_ = tag.partition("-")
        if place != "O":
            goes_on = is_open and place in "IEL" and names[-1][2] == type_
            names.append((names.pop()[0] if goes_on else at, at + len(word), type_))
        is_open = place in "BI"
        at += len(word) + (word != "\n")
    return names
