"""SQLite, through Python's own driver."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from types import NoneType
from typing import ClassVar
from urllib.parse import unquote

import polars as pl

from barm_core import BarmError, whole_file

from .address import Address
from .columns import SqlTypes, distinct, quoted, spelt
from .database import Columns, Database, Name, Purpose, definition

_BATCH = 10_000
_READ_AS = {int: pl.Int64, float: pl.Float64, str: pl.String, bytes: pl.Binary, NoneType: pl.Null}
_WHOLE = pl.Boolean, pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32
_REMEDIES = {
    "SQLITE_BUSY": "close the program that is using it, and run again",
    "SQLITE_CORRUPT": "restore it from a copy",
    "SQLITE_FULL": "free some space or choose another place",
    "SQLITE_IOERR": "free some space or choose another place",
    "SQLITE_NOTADB": "name a SQLite file",
}


class SQLite(Database):
    """A table or query in a SQLite file: `sqlite:///crm.db?table=customers`, or `?query=SELECT ...`."""

    types: ClassVar[SqlTypes] = {
        **dict.fromkeys(_WHOLE, "INTEGER"),
        **dict.fromkeys([pl.Float32, pl.Float64], "REAL"),
        pl.String: "TEXT",
        pl.Binary: "BLOB",
    }

    def name(self, location: str) -> str:
        return super().name(location) if "?" in location else self.file(location).name

    def file(self, location: str) -> Path:
        """Three slashes come before a relative path, and four before an absolute one."""
        _, is_url, path = Address.of(location).database.partition("://")
        if "?" in path:
            raise BarmError("a SQLite URL takes one option; end it with ?table=NAME or with ?query=SELECT ...")
        return Path(unquote(path.removeprefix("/")) if is_url else location)

    def serves(self, location: str) -> bool:
        return bool(re.match(r"(?i)(db|sqlite3?)(\+\w+)?://|(?!.*://).*\.(db|sqlite3?)$", location))

    def url(self, address: Address) -> str:
        return f"sqlite:///{self.file(address.database)}"

    @contextmanager
    def transaction(self, address: Address, purpose: Purpose) -> Iterator[sqlite3.Connection]:
        path, verb = self.file(address.database), "read" if purpose == "read" else "write"
        if not (path.is_file() or (verb == "write" and not path.exists() and path.parent.is_dir())):
            raise BarmError(f"cannot {verb} {path}; check the path, and put sqlite://// before an absolute one")
        place = nullcontext(path) if path.exists() else whole_file(path) if purpose == "write" else nullcontext(None)
        try:
            # Not opened read-only, because a reader may have to undo a write that was killed.
            with (
                place as file,
                closing(sqlite3.connect(file.absolute() if file else ":memory:", timeout=30)) as connection,
            ):
                if file != path:  # a draft needs no journal, and a full disk would leave one behind
                    connection.execute("PRAGMA journal_mode = MEMORY")
                connection.execute("PRAGMA query_only = 1" if purpose == "read" else "BEGIN IMMEDIATE")
                yield connection
                if purpose == "write":
                    connection.commit()
        except sqlite3.Error as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            remedy = _REMEDIES.get(code, "mend the query" if address.query is not None else "check the file")
            raise BarmError(f"cannot {verb} {path}: {str(error)[:200]}; {remedy}") from error

    def tables(self, connection: sqlite3.Connection) -> dict[str, Name]:
        listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        return {name: (name,) for (name,) in connection.execute(listing)}

    def new_table(self, name: str) -> Name:
        return (name,)

    def columns(self, connection: sqlite3.Connection, table: Name) -> Columns:
        return connection.execute("SELECT name, type FROM pragma_table_xinfo(?)", table).fetchall()

    def mark(self, connection: sqlite3.Connection, table: Name) -> str:
        stored = connection.execute(
            "SELECT sql FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE", table
        )
        return "".join(statement for (statement,) in stored)

    def marks_read(self, connection: sqlite3.Connection, rows: str) -> list[str]:
        tables = set()

        def note(action: int, table: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ and table:
                tables.add(table)
            return sqlite3.SQLITE_OK

        connection.set_authorizer(note)
        connection.execute(f"SELECT * FROM {rows} LIMIT 0")
        connection.set_authorizer(None)
        return [self.mark(connection, (table,)) for table in tables]

    def fetch(self, connection: sqlite3.Connection, rows: str) -> pl.DataFrame:
        cursor = connection.execute(f"SELECT * FROM {rows}")
        columns: dict[str, list[pl.Series]] = {name: [] for name in distinct(name for name, *_ in cursor.description)}
        while batch := cursor.fetchmany(_BATCH):
            for parts, values in zip(columns.values(), zip(*batch, strict=True), strict=True):
                parts.append(_series(values))
        return pl.DataFrame({name: _joined(parts) for name, parts in columns.items()})

    def create(self, connection: sqlite3.Connection, table: Name, columns: Columns, mark: str) -> None:
        connection.execute(f"CREATE TABLE {quoted(*table)} (/* {mark} */ {definition(columns)})")

    def empty(self, connection: sqlite3.Connection, table: Name) -> None:
        connection.execute(f"DELETE FROM {quoted(*table)}")

    def fill(self, connection: sqlite3.Connection, table: Name, values: pl.DataFrame) -> None:
        places = ", ".join("?" * values.width)
        connection.executemany(f"INSERT INTO {quoted(*table)} VALUES ({places})", values.iter_rows())


def _series(values: Sequence[object]) -> pl.Series:
    """SQLite types each cell on its own. Only text holds a mixture unchanged."""
    kind, *others = set(map(type, values)) - {NoneType} or {NoneType}
    return _text(values) if others else pl.Series(values=values, dtype=_READ_AS[kind])


def _joined(parts: list[pl.Series]) -> pl.Series:
    kind, *others = {part.dtype for part in parts} - {pl.Null()} or {pl.String()}
    alike = [_text(part.to_list()) if others else part.cast(kind) for part in parts]
    return pl.concat(alike or [_text([])], rechunk=True)


def _text(values: Sequence[object]) -> pl.Series:
    return pl.Series(values=list(map(spelt, values)), dtype=pl.String)
