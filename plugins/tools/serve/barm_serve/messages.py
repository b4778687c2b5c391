"""JSON on its way in and out, and the limits on a request."""

import json
import math
from typing import Any, TypeVar

from barm_core import BarmError

LONGEST_BODY = 1_000_000  # bytes
MOST_RECORDS, MOST_CANDIDATES, MOST_LISTED = 1000, 100, 10_000
_DEEPEST = 10
_NAMES = {dict: "an object", list: "an array", str: "a string", int: "a whole number", float: "a number"}

Kind = TypeVar("Kind")


def parsed(text: str | bytes, what: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # an escape can stand for half a character
    except (ValueError, RecursionError) as error:
        raise BarmError(f"{what} is not valid JSON: {error}") from error
    level = [value]
    for _ in range(_DEEPEST):
        level = [part for item in level if isinstance(item, dict | list) for part in _parts(item)]
    if level:
        raise BarmError(f"{what} is nested more than {_DEEPEST} deep; send flat records")
    return expect(value, dict, what)


def _parts(item: dict[str, Any] | list[Any]) -> Any:
    return item.values() if isinstance(item, dict) else item


def expect(value: Any, kind: type[Kind], what: str) -> Kind:
    if type(value) is not kind:
        raise BarmError(f"{what} must be {_NAMES[kind]}")
    return value


def check_size(records: int, candidates: int) -> None:
    if not 1 <= candidates <= MOST_CANDIDATES:
        raise BarmError(f"ask for 1 to {MOST_CANDIDATES} candidates for a record, not {candidates}")
    if records > MOST_RECORDS or records * candidates > MOST_LISTED:
        raise BarmError(f"a request may have {MOST_RECORDS:,} records, and {MOST_LISTED:,} candidates in all; split it")


def plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
