"""Which attributes name the things that a table is about."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from barm_core import Attribute, Input, Mask, unknown

from .columns import Column
from .kinds import FEW
from .pairing import Group
from .priors import NAME_KINDS, TEXT_KINDS, Name
from .sampling import flat_text, sample_of
from .vocabulary import has_role, header_words, is_bookkeeping, is_contact, is_event, kind_by_header

_WITHIN_A_TOWN = "address", "city", "phone"
_THINGS = "title", "organisation"
_CALLED_A_NAME = "name", "person_name"
_CONTACTS = "address", "email", "identifier", "phone"
_PLACES = "city", "region", "country", "category"
_AS_A_NAME = {"country": "country_name"}
_OWN_TYPE, _EXCEPTIONS = 0.05, 0.05  # shares: of all rows that a second name must name, and of those with both names


def with_a_name(attributes: dict[Attribute, Group], entity: str | None) -> dict[Attribute, Group]:
    """A column that names the thing is compared loosely, whatever its header: in a list of countries, `country`."""
    if entity:
        named = [_called(entity, attributes)]
    elif any(attribute.kind in (*TEXT_KINDS, *NAME_KINDS, *_CONTACTS) for attribute in attributes):
        return attributes
    else:
        places = [
            a for a, group in attributes.items() if a.kind in _PLACES and any(map(_is_varied, group.columns.values()))
        ]
        named = sorted(places, key=lambda attribute: -attributes[attribute].variety)[:1]
    loose = [a for a in named if a.kind not in (*TEXT_KINDS, *NAME_KINDS) and attributes[a].first.words]
    return {
        evolve(a, kind=_AS_A_NAME.get(a.kind, "title")) if a in loose else a: group for a, group in attributes.items()
    }


def names_of(attributes: dict[Attribute, Group], pools: Sequence[Input], entity: str | None) -> list[Name]:
    """The main name first. Where rows are of several types, each of which fills another name, then the others."""
    main = _main_name(attributes)
    if entity and (chosen := _called(entity, attributes)) not in main:
        parts = _parts_of_a_name(attributes, list(attributes))
        return [parts if chosen in parts else (chosen,)]
    names = [main] if main else []
    parts = _parts_of_a_name(attributes, list(attributes))
    others = [(a,) for a in attributes if a.kind in (*_THINGS, "person_name")] + [parts] * bool(parts)
    for other in sorted(others, key=lambda name: -_prominence(name[0], attributes)) if main else ():
        named = _filled([attribute for name in names for attribute in name], attributes, pools)
        own = _filled(other, attributes, pools)
        if own.sum() >= _OWN_TYPE * len(own) and (own & named).sum() < _EXCEPTIONS * own.sum():
            names.append(other)
    return names


def _main_name(attributes: dict[Attribute, Group]) -> Name:
    """A text, a full name, or a given name and a surname. Nothing, if an email address tells the rows apart better."""
    things = [attribute for attribute in attributes if attribute.kind in _THINGS]

    def is_aside(person: Attribute) -> bool:
        """A book's author or a firm's director is not what the table is about. Nor is a firm's one contact."""
        has_own_firm = any(attributes[person].variety <= 1.5 * attributes[thing].variety for thing in things)
        return bool(things and has_role(person.name)) or (has_own_firm and is_contact(person.name))

    candidates = [a for a in attributes if a.kind in TEXT_KINDS or (a.kind in NAME_KINDS and not is_aside(a))]
    if (parts := _parts_of_a_name(attributes, candidates)) or not candidates:
        return parts
    if any(
        kind_by_header(attribute.name) in _CALLED_A_NAME and not is_event(attribute.name) for attribute in candidates
    ):
        candidates = [attribute for attribute in candidates if not is_event(attribute.name)]  # a grant's recipient
    best = max(candidates, key=lambda attribute: _prominence(attribute, attributes))
    emails = [group.variety for attribute, group in attributes.items() if attribute.kind == "email"]
    outnumbered = best.kind == "label" or max(emails, default=0) >= 1.5 * attributes[best].variety
    return () if emails and outnumbered and best.kind not in NAME_KINDS else (best,)


def _parts_of_a_name(attributes: dict[Attribute, Group], candidates: list[Attribute]) -> Name:
    fullest_first = sorted(candidates, key=lambda attribute: -len(attributes[attribute].sample))
    parts = [part for kind in ("given_name", "surname") for part in [a for a in fullest_first if a.kind == kind][:1]]
    return tuple(parts) if len(parts) == 2 else ()


def _prominence(attribute: Attribute, attributes: dict[Attribute, Group]) -> float:
    """A column's variety, and its header. Names that repeat are still names, if they are plainly called so."""
    by_header = kind_by_header(attribute.name)
    is_name = by_header in ("name", "title", *NAME_KINDS) or (
        by_header == "organisation" and not has_role(attribute.name)
    )
    called_so = 1 if header_words(attribute.name) in ("name", "title") else 0.5 * is_name
    minor = attribute.kind in ("text", "authors", "label") or is_bookkeeping(attribute.name)
    fullest = max(len(group.sample) for group in attributes.values())
    return attributes[attribute].variety / max(fullest, 1) + called_so - 0.5 * minor


def _is_varied(column: Column) -> bool:
    return column.sample.n_unique() > min(len(column.sample) / 2, FEW)


def _called(column: str, attributes: dict[Attribute, Group]) -> Attribute:
    known = {h: a for a, group in attributes.items() for c in group.columns.values() for h in c.headers}
    if column not in known:
        raise unknown("compared column for --entity named", column, known)
    return known[column]


def _filled(name: Sequence[Attribute], attributes: dict[Attribute, Group], pools: Sequence[Input]) -> Mask:
    """Which of the sampled rows of all sources have any part of this name."""
    found = []
    for source, sample in enumerate(map(sample_of, pools)):
        columns = [attributes[part].columns[source] for part in name if source in attributes[part].columns]
        cells = [flat_text(sample, header).is_not_null().to_numpy() for column in columns for header in column.headers]
        found.append(np.any([np.zeros(sample.frame.height, bool), *cells], axis=0))
    return np.concatenate(found)


def are_towns(main: Name, attributes: dict[Attribute, Group]) -> bool:
    """Places are not towns if they lie in one, or if many share a name, as the shops of a chain do."""
    if len(main) != 1 or any(attribute.kind in _WITHIN_A_TOWN for attribute in attributes):
        return False
    samples = [column.sample for column in attributes[main[0]].columns.values()]
    return all(names.unique_counts().to_numpy().max(initial=0) < max(4, len(names) / 100) for names in samples)


def is_crowded(main: Name, attributes: dict[Attribute, Group]) -> bool:
    """Whether each part of the name has one value in a fifth of the rows, and in a hundred or more."""
    samples = [attributes[part].sample for part in main]
    return all(names.unique_counts().to_numpy().max(initial=0) >= max(100, len(names) / 5) for names in samples)
