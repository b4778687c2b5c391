import json
from pathlib import Path

import polars as pl
from attrs import frozen

import barm_core as barm


@frozen
class YoursSource:
    """Files that end in `.yours`: a JSON object with a list of texts for each column."""

    def read(self, location: str) -> pl.DataFrame:
        columns = json.loads(Path(location).read_bytes())
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String), strict=False)

    def write(self, frame: pl.DataFrame, location: str) -> None:
        with barm.whole_file(location) as draft:
            draft.write_text(json.dumps(frame.to_dict(as_series=False), default=str), encoding="utf-8")
