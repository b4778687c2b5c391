"""PostgreSQL, through psycopg. Rows travel by COPY, as CSV that Polars reads and writes."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, ClassVar

import polars as pl
import psycopg
from psycopg.conninfo import conninfo_to_dict

from barm_core import BarmError

from .address import Address
from .columns import SqlTypes, distinct, quoted
from .database import Columns, Database, Name, Purpose, definition

Connection = psycopg.Connection[Any]
_BATCH = 50_000
_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
_LISTS = "text[]", "varchar[]"
_CELL = pl.first()
_READERS = {
    **dict.fromkeys(["int2", "int4", "int8"], _CELL.cast(pl.Int64)),
    **dict.fromkeys(["float4", "float8"], _CELL.cast(pl.Float64)),
    **dict.fromkeys(_LISTS, _CELL.str.json_decode(pl.List(pl.String))),
    "bool": _CELL == "t",
    "date": _CELL.str.to_date("%F"),
    "timestamp": _CELL.str.to_datetime("%F %T%.f", time_unit="us"),
    "timestamptz": _CELL.str.to_datetime("%F %T%.f%#z", time_unit="us", time_zone="UTC"),
    "bytea": _CELL.str.slice(2).str.decode("hex"),
}
_REMEDIES = {  # by the start of the SQLSTATE
    "2BP01": "name another table, or drop the views on this one",
    "42501": "ask for that right, or connect as another user",
    "53": "free some space on the server",
    "22": "mend that value",
}


class PostgreSQL(Database):
    """A table or query on a server: `postgresql://ann@host/crm?table=customers`, or `?query=SELECT ...`."""

    longest_name = 63
    reserved = "tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"  # the system columns of every table
    types: ClassVar[SqlTypes] = {
        **dict.fromkeys([pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32], "bigint"),
        **dict.fromkeys([pl.UInt64, pl.Int128, pl.Decimal], "numeric"),
        **dict.fromkeys([pl.Float32, pl.Float64], "double precision"),
        pl.String: "text",
        pl.Boolean: "boolean",
        pl.Date: "date",
        pl.Datetime: "timestamp without time zone",
        pl.Binary: "bytea",
    }

    def sql_type(self, kind: pl.DataType) -> str:
        return "timestamp with time zone" if getattr(kind, "time_zone", None) else super().sql_type(kind)

    def serves(self, location: str) -> bool:
        return bool(_SCHEME.match(location))

    def url(self, address: Address) -> str:
        settings = _settings(address)
        port = f":{settings['port']}" if "port" in settings else ""
        return f"postgresql://{settings.get('host', '').replace('/', '%2F')}{port}/{settings.get('dbname', '')}"

    @contextmanager
    def transaction(self, address: Address, purpose: Purpose) -> Iterator[Connection]:
        verb, remedy = "connect to", "check the host, port, database, user and password"
        try:
            with closing(psycopg.connect(**_settings(address), prepare_threshold=None)) as connection:
                verb = "read" if purpose == "read" else "write to"
                remedy = "mend the query" if address.query is not None else "check the table and the server"
                connection.read_only = purpose == "read" or None
                connection.execute(
                    "SET LOCAL datestyle = ISO; SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3"
                )
                yield connection
                if purpose == "write":
                    connection.commit()
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error).partition("\n")[0].rpartition("failed: ")[2]
            remedy = next((said for code, said in _REMEDIES.items() if (error.sqlstate or "").startswith(code)), remedy)
            # The driver's error holds the connection, password and all.
            raise BarmError(f"cannot {verb} {self.url(address)}: {' '.join(cause.split())}; {remedy}") from None

    def tables(self, connection: Connection) -> dict[str, Name]:
        found = connection.execute(
            "SELECT nspname, relname, pg_table_is_visible(pg_class.oid) "
            "FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
            "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_|^information_schema$' ORDER BY 1, 2"
        ).fetchall()
        short = {name: (schema, name) for schema, name, visible in found if visible}
        return short | {f"{schema}.{name}": (schema, name) for schema, name, _ in found}

    def new_table(self, name: str) -> Name:
        table = tuple(name.split(".", 1))
        if len(table[-1].encode()) > self.longest_name:
            raise BarmError(
                f"PostgreSQL would cut the name {name!r} to {self.longest_name} bytes; choose a shorter one"
            )
        return table

    def columns(self, connection: Connection, table: Name) -> Columns:
        return connection.execute(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
            "WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
            [quoted(*table)],
        ).fetchall()

    def mark(self, connection: Connection, table: Name) -> str:
        comments = connection.execute("SELECT obj_description(%s::regclass, 'pg_class')", [quoted(*table)])
        return "".join(comment or "" for (comment,) in comments)

    def marks_read(self, connection: Connection, rows: str) -> list[str]:
        _describe(connection, rows)  # which locks every table behind them
        locked = "SELECT obj_description(relation, 'pg_class') FROM pg_locks WHERE pid = pg_backend_pid()"
        return [comment for (comment,) in connection.execute(locked) if comment]

    def fetch(self, connection: Connection, rows: str) -> pl.DataFrame:
        columns = _describe(connection, rows)
        places = [f"c{place}" for place in range(len(columns))]
        cells = [
            f"to_json({place})" if _type(column) in _LISTS else place
            for place, column in zip(places, columns, strict=True)
        ]
        select, text = f"SELECT {', '.join(cells)} FROM {rows} AS given({', '.join(places)})", io.BytesIO()
        with connection.cursor().copy(f"COPY ({select}) TO STDOUT (FORMAT csv, HEADER, FORCE_QUOTE *)") as copy:
            text.writelines(copy)
        values = map(_typed, pl.read_csv(text.getvalue(), infer_schema=False), columns)
        return pl.DataFrame(dict(zip(distinct(column.name for column in columns), values, strict=True)))

    def create(self, connection: Connection, table: Name, columns: Columns, mark: str) -> None:
        connection.execute(f"CREATE TABLE {quoted(*table)} ({definition(columns)})")
        connection.execute(f"COMMENT ON TABLE {quoted(*table)} IS '{mark}'")

    def empty(self, connection: Connection, table: Name) -> None:
        connection.execute(f"TRUNCATE ONLY {quoted(*table)}")

    def fill(self, connection: Connection, table: Name, values: pl.DataFrame) -> None:
        values = values.with_columns(("\\x" + pl.col(pl.Binary).bin.encode("hex")).name.keep())
        with connection.cursor().copy(f"COPY {quoted(*table)} FROM STDIN (FORMAT csv)") as copy:
            for batch in values.iter_slices(_BATCH):
                copy.write(batch.write_csv(include_header=False, quote_style="non_numeric"))


def _settings(address: Address) -> dict[str, Any]:
    """Where a URL is malformed, a piece of the password may pass for the host or the port. So none of it is quoted."""
    rest = _SCHEME.sub("", address.database, count=1)
    try:
        settings = conninfo_to_dict(f"postgresql://{rest}")
    except (psycopg.Error, UnicodeError):
        settings = None
    misplaced = "@" in re.sub(r"^[^@/]*@|[?&](user|password)=[^&]*", "", rest)
    if settings is None or misplaced or re.search(r"[^\d,]", str(settings.get("port", ""))) or rest == address.database:
        raise BarmError(
            "that is not a valid PostgreSQL URL; write postgresql://USER@HOST:PORT/DATABASE?table=NAME, and set "
            "PGPASSWORD, or in a password write %40 for an at sign, %2F for /, %26 for &, %20 for a space and %25 for %"
        )
    return {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", 20), **settings, "client_encoding": "utf8"}


def _describe(connection: Connection, rows: str) -> list[psycopg.Column]:
    """Asking for binary results makes the server refuse more than one statement."""
    return connection.execute(f"SELECT * FROM {rows} AS given LIMIT 0", binary=True).description or []


def _type(column: psycopg.Column) -> str:
    return re.sub(r"\(.*\)", "", column.type_display)


def _typed(cells: pl.Series, column: psycopg.Column) -> pl.Series:
    """A column stays text unless one of Polars' types holds all of it. None holds an infinite date, for example."""
    reader = _READERS.get(_type(column), _CELL)
    if column.type_display.startswith("numeric(") and 0 <= (column.scale or 0) <= (column.precision or 0) <= 38:
        reader = _CELL.cast(pl.Decimal(column.precision, column.scale or 0))
    try:
        return cells.to_frame().select(reader).to_series()
    except pl.exceptions.PolarsError:
        return cells
