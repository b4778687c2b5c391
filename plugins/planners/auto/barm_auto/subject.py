"""Which attribute names the thing that a table is about."""

from barm_core import Attribute

from .pairing import Group
from .priors import NAME_KINDS, TEXT_KINDS
from .vocabulary import has_role, is_contact, kind_by_header

_WITHIN_A_TOWN = "address", "city", "phone"


def naming(attributes: dict[Attribute, Group]) -> list[Attribute]:
    """A text, a full name, or a given name and a surname. Nothing, if an email address tells the rows apart better."""
    order = list(attributes)
    fullest = max((len(group.sample) for group in attributes.values()), default=0)
    things = [attribute for attribute in order if attribute.kind in ("title", "organisation")]

    def is_aside(person: Attribute) -> bool:
        """A book's author or a firm's director is not what the table is about. Nor is a firm's one contact."""
        owners = [
            thing
            for thing in things
            if order.index(thing) < order.index(person)
            and attributes[person].variety <= 1.5 * attributes[thing].variety
        ]
        return bool(things and has_role(person.name)) or bool(owners and is_contact(person.name))

    def prominence(attribute: Attribute) -> float:
        called_so = kind_by_header(attribute.name) in ("name", "title", *NAME_KINDS)
        minor = attribute.kind in ("text", "authors", "label")
        variety = attributes[attribute].variety / max(fullest, 1)
        return variety + 0.5 * called_so - 0.5 * minor + 0.1 * (attribute is candidates[0])

    candidates = [a for a in order if a.kind in TEXT_KINDS or (a.kind in NAME_KINDS and not is_aside(a))]
    parts = [part for kind in ("given_name", "surname") for part in [a for a in candidates if a.kind == kind][:1]]
    if len(parts) == 2 or not candidates:
        return parts
    best = max(candidates, key=prominence)
    emails = [attributes[attribute].variety for attribute in order if attribute.kind == "email"]
    outnumbered = best.kind == "label" or max(emails, default=0) >= 1.5 * attributes[best].variety
    return [] if emails and outnumbered and best.kind not in NAME_KINDS else [best]


def are_towns(main: list[Attribute], attributes: dict[Attribute, Group]) -> bool:
    """Places are not towns if they lie in one, or if many share a name, as the shops of a chain do."""
    if len(main) != 1 or any(attribute.kind in _WITHIN_A_TOWN for attribute in attributes):
        return False
    samples = [column.sample for column in attributes[main[0]].columns.values()]
    return all(names.unique_counts().to_numpy().max(initial=0) < max(4, len(names) / 100) for names in samples)
