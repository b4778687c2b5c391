"""A location taken apart: which database, and which table or query in it."""

import re
from typing import NamedTuple, Self
from urllib.parse import unquote, unquote_plus


class Address(NamedTuple):
    database: str  # may hold a password
    table: str = ""
    query: str | None = None

    @classmethod
    def of(cls, location: str) -> Self:
        """`query=` takes all that follows it, so that SQL needs no escapes. `table=` is an option like any other."""
        if "://" not in location:
            return cls(location)
        database, *queries = re.split(r"[?&]query=", location, maxsplit=1)
        if queries:
            query = queries[0] if re.search(r"\s", queries[0]) else unquote_plus(queries[0])
            return cls(database, query=query.rstrip("; \t\r\n"))
        if not (table := re.search(r"([?&])table=([^&]*)&?", location)):
            return cls(location)
        before, after = location[: table.start()], location[table.end() :]
        return cls(before + table[1] + after if after else before, unquote(table[2]))
