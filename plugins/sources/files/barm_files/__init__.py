"""CSV, TSV and Parquet."""

import polars as pl

from barm_core import whole_file


class Delimited:
    def read(self, location: str) -> pl.DataFrame:
        return pl.read_csv(location, infer_schema=False)

    def write(self, frame: pl.DataFrame, location: str) -> None:
        with whole_file(location) as draft:
            frame.write_csv(draft)


class Parquet:
    def read(self, location: str) -> pl.DataFrame:
        return pl.read_parquet(location)

    def write(self, frame: pl.DataFrame, location: str) -> None:
        with whole_file(location) as draft:
            frame.write_parquet(draft)
