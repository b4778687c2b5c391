"""Names are put together from known parts, written in each usual way, and must come apart into those parts."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from barm_csvml.author_parsing import split_authors
from barm_csvml.name_parsing import Names, tidy

words = st.from_regex(r"[bfgknv][aeou][bfgknv][aeou][bfgknv]{1,2}", fullmatch=True).map(str.title)
people = st.tuples(st.lists(words, min_size=1, max_size=3), st.sampled_from(["", "van ", "de la "]), words)
orders = st.sampled_from(["{given} {surname}", "{surname}, {given}"])


def written(person, order):
    given_names, particle, surname = person
    return order.format(given=" ".join(given_names), surname=particle + surname)


def parts(names):
    parsed = Names.parse(tidy(pl.Series(names, dtype=pl.String)))
    spellings = parsed.spellings.texts.to_list()
    return [
        ([spellings[code] for code in codes if code >= 0], spellings[surname] if surname >= 0 else None)
        for codes, surname in zip(parsed.given.T, parsed.surname, strict=True)
    ]


def expected(person):
    given_names, particle, surname = person
    return [name.lower() for name in given_names], (particle + surname).replace(" ", "").lower()


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    people,
    orders,
    st.sampled_from(["{}", "Dr. {}", "{} Jr.", "{}, PhD", "  {} "]),
    st.sampled_from([str, str.upper, str.lower, lambda name: name.replace(" ", "\xa0 ")]),
)
def test_a_name_comes_apart_however_it_is_written(person, order, frame, retype):
    assert parts([retype(frame.format(written(person, order)))]) == [expected(person)]


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(people, min_size=1, max_size=4), orders, st.sampled_from(["; ", " and ", " & "]))
def test_a_list_comes_apart_into_its_people(authors, order, joint):
    names = split_authors(pl.Series([joint.join(written(author, order) for author in authors)]))["name"]
    assert parts(names) == list(map(expected, authors))


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.lists(st.none() | st.text() | st.text("ab ,.-()\"'&;\0")))
def test_any_text_gives_a_name_each(names):
    assert len(parts(names)) == len(names)
