"""Names found by a token-classification model of the Hugging Face hub, or of a folder."""

import importlib
from typing import Any

import polars as pl

from barm_core import BarmError, hooks

from .documents import Documents
from .spans import SPANS

_LONGEST = 512  # tokens that a model reads at once, unless it takes fewer
_INSTALL = 'pip install ./plugins/default "./plugins/sources/text[recogniser]"'


def recognise(documents: Documents, model: str) -> pl.DataFrame:
    find, spans = _pipeline(model), []
    for done, (doc_id, text) in enumerate(documents.items()):
        hooks().barm_progress(stage="Finding names", done=done, total=len(documents))
        for found in find(text) if text.strip() else ():
            written = text[found["start"] : found["end"]]  # some tokenisers count the space before a word
            if name := written.strip():
                start = int(found["start"]) + written.index(name)
                spans.append((doc_id, start, start + len(name), name, found["entity_group"]))
    return pl.DataFrame(spans, SPANS, orient="row")


def _pipeline(model: str) -> Any:
    try:
        _, transformers = map(importlib.import_module, ("torch", "transformers"))
    except ImportError as error:
        raise BarmError(f"--recogniser needs {error.name}; in BARM's folder, run: {_INSTALL}") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
        if "O" not in config.id2label.values():
            raise BarmError(f"{model} has no tags for names; name a recogniser, such as dslim/bert-base-NER")
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        tokenizer.model_max_length = min(tokenizer.model_max_length, _LONGEST)
        return transformers.pipeline(
            "token-classification",
            model,
            tokenizer=tokenizer,
            trust_remote_code=False,
            aggregation_strategy="first",  # whole words, never their pieces
            stride=tokenizer.model_max_length // 8,  # a long document is read in overlapping parts
        )
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise BarmError(f"cannot load the recogniser {model}: {cause}; check its name or folder") from error
