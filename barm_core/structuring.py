"""Plain data to typed attrs classes, for plans and plugins' options."""

from typing import Any, TypeVar

import cattrs
from cattrs.errors import ForbiddenExtraKeysError
from cattrs.v import format_exception

from .errors import BarmError, unknown

Typed = TypeVar("Typed")
converter = cattrs.Converter(forbid_extra_keys=True, omit_if_default=True, unstruct_collection_overrides={tuple: list})


def _names(value: Any, _: object) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(str, value))


def _switch(value: Any, _: object) -> bool:
    if not isinstance(value, bool):  # `bool("no")` would be true
        raise ValueError("expected true or false")
    return value


converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], _names)
converter.register_structure_hook(bool, _switch)


def _describe(error: BaseException, kind: type | None) -> str:
    if isinstance(error, ForbiddenExtraKeysError):
        keys = [field.name for field in error.cl.__attrs_attrs__ if field.init]  # type: ignore[attr-defined]
        return str(unknown("key", min(error.extra_fields), keys))
    if isinstance(error, BarmError | ValueError) and error.args:
        return str(error.args[0])
    return format_exception(error, kind)


def structure(data: object, kind: type[Typed], where: str) -> Typed:
    try:
        return converter.structure(data, kind)
    except cattrs.BaseValidationError as error:
        first = cattrs.transform_error(error, format_exception=_describe)[0]
        problem, _, place = first.rpartition(" @ $")
        raise BarmError(f"in {where}{place and ', at '}{place.lstrip('.')}: {problem}") from error
