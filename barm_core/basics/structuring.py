"""Plain data to typed attrs classes, for plans and plugins' options."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

import attrs
import cattrs
from cattrs.errors import ForbiddenExtraKeysError
from cattrs.v import format_exception

from .errors import BarmError, unknown

Typed = TypeVar("Typed")
converter = cattrs.Converter(forbid_extra_keys=True, unstruct_collection_overrides={tuple: list})


def _names(value: Any, _: object) -> tuple[str, ...]:
    if isinstance(value, Mapping) or not isinstance(value, Iterable):
        raise ValueError(f"expected a name or a list of names, not {value!r}")
    return (value,) if isinstance(value, str) else tuple(map(str, value))


def _switch(value: Any, _: object) -> bool:
    if not isinstance(value, bool):  # `bool("no")` would be true
        raise ValueError("expected true or false")
    return value


def _number(value: Any, kind: type) -> Any:
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise ValueError(f"expected a number, not {value!r}")
    if kind is int and value % 1 != 0:  # `int(2.5)` would be 2
        raise ValueError(f"expected a whole number, not {value}")
    return kind(value)


def _choice(value: Any, kind: object) -> Any:
    if value not in get_args(kind):
        raise unknown("choice", str(value), map(str, get_args(kind)))
    return value


converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], _names)
converter.register_structure_hook_func(lambda kind: cast(object, get_origin(kind)) is Literal, _choice)
converter.register_structure_hook(bool, _switch)
converter.register_structure_hook(int, _number)
converter.register_structure_hook(float, _number)


@converter.register_structure_hook_factory(attrs.has)
def _from_table(kind: type, converter: cattrs.Converter) -> Callable[[Any, object], Any]:
    make: Callable[[Mapping[str, Any], Any], Any] = converter.gen_structure_attrs_fromdict(kind)

    def checked(value: Any, _: object) -> Any:
        if not isinstance(value, Mapping):
            raise ValueError(f"expected a table, as in {{{attrs.fields(kind)[0].name} = ...}}, not {value!r}")
        return make(value, kind)

    return checked


@converter.register_unstructure_hook_factory(attrs.has)
def _without_blanks(kind: type, converter: cattrs.Converter) -> Callable[[Any], dict[str, Any]]:
    """TOML has no null. Defaults are written out, so that a stored plan does not change when they do."""
    unstructure: Callable[[Any], dict[str, Any]] = cattrs.gen.make_dict_unstructure_fn(kind, converter)
    return lambda value: {
        key: item for key, item in unstructure(value).items() if item is not None and (item or key != "options")
    }


def _describe(error: BaseException, kind: type | None) -> str:
    if isinstance(error, ForbiddenExtraKeysError):
        keys = [field.name for field in attrs.fields(error.cl) if field.init]
        return str(unknown("key", min(error.extra_fields), keys))
    if isinstance(error, BarmError | ValueError) and error.args:
        return str(error.args[0])
    if isinstance(error, KeyError):
        return "required field missing; add it"
    if get_origin(kind) is tuple:
        return "expected a list, as in [...]"
    return format_exception(error, kind)


def structure(data: object, kind: type[Typed], where: str) -> Typed:
    try:
        return converter.structure(data, kind)
    except cattrs.BaseValidationError as error:
        first = cattrs.transform_error(error, format_exception=_describe)[0]
        problem, _, place = first.rpartition(" @ $")
        raise BarmError(f"in {where}{place and ', at '}{place.lstrip('.')}: {problem}") from error
