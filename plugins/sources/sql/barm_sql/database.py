"""What every database does alike: find the table, and decide whether it may be replaced."""

import secrets
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Literal

import polars as pl

from barm_core import BarmError, unknown

from .address import Address
from .columns import SqlTypes, distinct, quoted, storable

Name = tuple[str, ...]  # a table's name, after its schema's if it has one
Columns = list[tuple[str, str]]  # each one's name and SQL type
Purpose = Literal["read", "try", "write"]
RESULTS = "barm_results"


class Database(ABC):
    """A source. A table that it writes carries a mark, and it replaces no other.

    The mark ends in a random part, which tells whether an input is that very table, however its URL is spelt.
    """

    types: ClassVar[SqlTypes]
    longest_name: ClassVar[int | None] = None
    reserved: ClassVar[tuple[str, ...]] = ()  # names that no column may have

    def name(self, location: str) -> str:
        address = Address.of(location)
        return address.table or ("the query" if address.query else "the table")

    def read(self, location: str) -> pl.DataFrame:
        address = Address.of(location)
        with self.transaction(address, "read") as connection:
            return self.fetch(connection, self._rows(connection, address))

    def check_output(self, location: str, inputs: Sequence[str]) -> None:
        """Refuse what `write` would, and a table that any of the inputs reads."""
        address = _output(location)
        with self.transaction(address, "try") as connection:
            table, mark = self._target(connection, address)
            if not mark:
                self.create(connection, table, [("trial", self.types[pl.String])], "")
                return
        for given in map(Address.of, filter(self.serves, inputs)):
            with self.transaction(given, "read") as connection:
                marks = self.marks_read(connection, self._rows(connection, given))
            if any(mark in other for other in marks):
                raise BarmError(f"writing {address.table!r} would replace a table that this run reads; name another")

    def write(self, frame: pl.DataFrame, location: str) -> None:
        address, values = _output(location), storable(frame, self.types)
        names = distinct([*self.reserved, *frame.columns], self.longest_name)[len(self.reserved) :]
        columns = list(zip(names, map(self.sql_type, values.dtypes), strict=True))
        with self.transaction(address, "write") as connection:
            table, mark = self._target(connection, address)
            if mark and self.columns(connection, table) == columns:
                self.empty(connection, table)  # which keeps its indexes, views and grants
            else:
                if mark:
                    connection.execute(f"DROP TABLE {quoted(*table)}")
                self.create(connection, table, columns, _seal(table, columns) + secrets.token_hex(8))
            self.fill(connection, table, values)

    def _rows(self, connection: Any, address: Address) -> str:
        """What follows FROM. With no table named, the database's only one."""
        if address.query is not None:
            return f"({address.query}\n)"
        tables = self.tables(connection)
        if not address.table and len(set(tables.values())) != 1:
            choices = ", ".join(list(tables)[:20]) or "it has none"
            raise BarmError(f"name a table: write {self.url(address)}?table=NAME ({choices})")
        if not (table := _find(address.table or next(iter(tables)), tables)):
            raise unknown(f"table in {self.url(address)} named", address.table, tables)
        return quoted(*table)

    def _target(self, connection: Any, address: Address) -> tuple[Name, str]:
        """The table to write, and its mark if it exists."""
        if not (table := _find(address.table, self.tables(connection))):
            return self.new_table(address.table), ""
        _, seal, rest = self.mark(connection, table).partition(_seal(table, self.columns(connection, table)))
        if not seal:
            raise BarmError(
                f"{address.table!r} in {self.url(address)} was not written by BARM, or has been altered since, "
                "so it is not replaced; name another table"
            )
        return table, seal + rest[:16]

    def sql_type(self, kind: pl.DataType) -> str:
        return self.types[kind.base_type()]

    @abstractmethod
    def serves(self, location: str) -> bool: ...

    @abstractmethod
    def url(self, address: Address) -> str:
        """The database, for messages."""

    @abstractmethod
    def transaction(self, address: Address, purpose: Purpose) -> AbstractContextManager[Any]:
        """A connection whose errors come out as `BarmError`. Only a write that ends well is committed."""

    @abstractmethod
    def tables(self, connection: Any) -> dict[str, Name]:
        """Each table and view, under each name that a user may give it."""

    @abstractmethod
    def new_table(self, name: str) -> Name: ...

    @abstractmethod
    def columns(self, connection: Any, table: Name) -> Columns: ...

    @abstractmethod
    def mark(self, connection: Any, table: Name) -> str:
        """The text that holds the table's mark, if it has one."""

    @abstractmethod
    def marks_read(self, connection: Any, rows: str) -> list[str]:
        """`mark` for each table that these rows come from, also through views."""

    @abstractmethod
    def fetch(self, connection: Any, rows: str) -> pl.DataFrame: ...

    @abstractmethod
    def create(self, connection: Any, table: Name, columns: Columns, mark: str) -> None: ...

    @abstractmethod
    def empty(self, connection: Any, table: Name) -> None: ...

    @abstractmethod
    def fill(self, connection: Any, table: Name, values: pl.DataFrame) -> None: ...


def definition(columns: Columns) -> str:
    return ", ".join(f"{quoted(name)} {kind}" for name, kind in columns)


def _output(location: str) -> Address:
    address = Address.of(location)
    if address.query is not None:
        raise BarmError("results cannot be written to a query; end the URL with ?table=NAME")
    return address._replace(table=address.table or RESULTS)


def _find(name: str, tables: dict[str, Name]) -> Name | None:
    return tables.get(name) or {known.lower(): table for known, table in tables.items()}.get(name.lower())


def _seal(table: Name, columns: Columns) -> str:
    """The start of a mark. It no longer fits once the user renames the table, or adds a column of their own."""
    names = quoted(table[-1], *(name for name, _ in columns))
    return f"Results of BARM, which a later run may replace: v1-{zlib.crc32(names.encode()):08x}-"
