"""Rules for sources."""

import tempfile
from pathlib import Path

import polars as pl

from ..basics.errors import BarmError
from ..io.inputs import Input
from . import samples
from .subject import Subject, require


def _require_round_trips(subject: Subject, *frames: pl.DataFrame) -> None:
    """All go to one place, so each must replace the last. A format that is only read has nothing to show."""
    if not hasattr(subject.new(), "write"):
        return
    with tempfile.TemporaryDirectory() as folder:
        location = subject.location or str(Path(folder, f"sample.{subject.step.name}"))
        for frame in frames:
            subject.new().write(frame, location)
            read = Input(location, subject.new().read(location))
            require(read.frame.columns == frame.columns, f"the columns {frame.columns} became {read.frame.columns}")
            require(len(read.frame) == len(frame), f"{len(frame)} rows became {len(read.frame)}")
            for column in frame:
                for written, found in zip(column, read.text(column.name), strict=True):
                    require(written == found, f"{written!r} became {found!r}")


def round_trip(subject: Subject) -> None:
    """What is written is read back as it was, in place of what was there.

    Return a Polars frame, guess no types (007 is not 7), and quote or escape what the format would misread.
    """
    awkward = ["007", "1.50", 'say "hi"', "a,b;c\td|e", "two\nlines", "=1+1", "NA", "back\\slash"]
    codes = pl.DataFrame({"code": ["007", "010"], "price": ["1.50", "2.00"]})
    _require_round_trips(subject, subject.sample, pl.DataFrame({"name": awkward, "note": awkward[::-1]}), codes)


def tiny_tables(subject: Subject) -> None:
    """A table may have one row or none, and keeps its columns.

    Store the column names apart from the rows.
    """
    _require_round_trips(subject, subject.sample.head(1), subject.sample.clear())


def missing_values(subject: Subject) -> None:
    """A missing value stays missing.

    Write it as the format's null or as an empty cell, never as the word None.
    """
    _require_round_trips(subject, samples.with_gaps(subject.sample).with_columns(kept=pl.lit("yes")))


def other_scripts(subject: Subject) -> None:
    """Text in any script is kept.

    Read and write UTF-8, whatever the system's encoding is.
    """
    _require_round_trips(subject, *(sample for _, sample in samples.in_other_scripts(subject.sample)))


def nothing_there(subject: Subject) -> None:
    """Reading a file that is not there raises an error that a user can act on.

    Let the `OSError` through, or raise a `BarmError` with the cause and the remedy.
    """
    with tempfile.TemporaryDirectory() as folder:
        try:
            subject.new().read(str(Path(folder, f"absent.{subject.step.name}")))
        except (BarmError, OSError):
            return
    raise AssertionError("no error")


RULES = round_trip, tiny_tables, missing_values, other_scripts, nothing_there
