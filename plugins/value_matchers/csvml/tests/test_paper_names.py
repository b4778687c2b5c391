"""The paper's rules for people's names, alone and in lists."""

import itertools
import random

import nicknames
import numpy as np
import pytest

import barm_core as barm


def score(measure, one, other, **options):
    table = barm.Table.of({"name": [one, other]})
    compare = barm.load("value matcher", measure, **options).prepare(table, ("name",), barm.Statistics())
    there, back = compare(np.array([0, 1], np.int32), np.array([1, 0], np.int32))
    np.testing.assert_array_equal(there, back)
    return there


def root(*components):
    return np.mean(components) ** (1 / max(len(components) - 1, 1))


@pytest.mark.parametrize("measure", ["person_name", "author_list"])
@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Weiyi Meng", "Weiyi Meng", 1),
        ("Weiyi Meng", "W. Meng", 0.925),
        ("W. Meng", "W. Meng", 0.86125),
        ("J. K. Rowling", "J. K. Rowling", 0.90277),
        ("Weiyi Meng", "X. Meng", 0),
        ("W. Meng", "X. Meng", 0),
        ("Weiyi Meng", "Weiyi Mang", 0),
        ("Weiyi Meng", "Wenli Meng", 0),
        ("Meng", "Weiyi Meng", 1),
        ("Clement T. Yu", "Clement Yu", 1),
        ("Clement T. Yu", "Clement Tak Yu", root(1, 0.85, 1)),
        ("George H. W. Bush", "George W. Bush", 0),
        ("J. R. R. Tolkien", "John Ronald Reuel Tolkien", root(0.85, 0.85, 0.85, 1)),
        ("Dr. W. Meng", "dr Weiyi Meng", root(1, 0.85, 1)),
        ("Dr. W. Meng", "Mr. Weiyi Meng", 0.925),
        ("Mrs John Smith", "Smith, Mr. John", 0),
        ("M. King Jr.", "King, Martin, Jr.", root(0.85, 1, 1)),
        ("Martin King Sr", "King Jr., Martin", 0),
        ("Martin King", "Martin King III", 1),
        ('Regis "Bud" Bates', "Bates, R. (Bud)", root(0.85, 1, 1)),
        ('Regis "Bud" Bates', "Bud Bates", (0.95 + 1) / 2),
        ("Kelly Brogan M.D.", "Kelly Brogan, Ph.D. (Editor)", 1),
        ("Smith, M. D.", "Mary Dora Smith", root(0.85, 0.85, 1)),
        ("Chinedu Mba", "Mba, C.", 0.925),
        ("Yourdon, Ed", "Ed Yourdon", 1),
        ("JK Rowling", "Rowling JK", 0.90277),
        ("ef lambin", "Eric F. Lambin", root(0.85, 0.7225, 1)),
        ("Li Yang", "Lei Yang", 0),
        ("Andrew Ng", "Ng, A.", 0.925),
        ("Hector Garcia-Molina", "Garcia Molina, H.", 0.925),
        ("Rick van der Lans", "Lans, Rick van der", 1),
        ("Van Morrison", "Morrison, V", 0.925),
        ("J.-C. Napias", "Jean-Christophe Napias", root(0.85, 0.85, 1)),
        ("Ren&#233;e O'Farrell", "RENEE OFARRELL", 1),
        ("É. Zola", "Emile Zola", 0.925),
        ("Ж. Иванова", "Жанна Иванова", 0.925),
        ("伟 王", "伟 王", 1),
        ("伟 王", "文 王", 0),
        ("Weiyi Meng", None, np.nan),
        ("Weiyi Meng", "?", np.nan),
    ],
)
def test_one_name_against_another(measure, one, other, expected):
    assert score(measure, one, other) == pytest.approx(expected, abs=1e-5, nan_ok=True)


@pytest.mark.parametrize("measure", ["person_name", "author_list"])
def test_stricter_options(measure):
    assert score(measure, "Meng", "Weiyi Meng", missing_first_name=0.5) == 0.75
    assert score(measure, "Meng", "Weiyi Meng", missing_first_name=0) == 0
    assert score(measure, "W. Meng", "W. Meng", initial=0.5) == (0.25 + 1) / 2
    with pytest.raises(barm.BarmError, match="initial"):
        score(measure, "a", "b", initial=85)


def test_a_name_may_come_in_parts():
    parts = {"last": ["Garcia Molina", "Garcia-Molina", None, "Garcia Molina"], "first": ["Hector", "H", "H.", None]}
    table = barm.Table.of(parts, kinds={"last": "surname", "first": "given_name"})
    left, right = np.array([[0, 0, 0, 2], [1, 2, 3, 3]], np.int32)
    measure = barm.load("value matcher", "person_name")
    both = measure.prepare(table, ("last", "first"), barm.Statistics())(left, right)
    np.testing.assert_allclose(both, [0.925, 0.85, 1, np.nan])
    first = measure.prepare(table, ("first",), barm.Statistics())(left, right)
    np.testing.assert_allclose(first, [0.85, 0.85, np.nan, np.nan])


@pytest.mark.parametrize(("name", "nickname"), [("Robert", "Bob"), ("Abednego", "Bedney"), ("Albert", "Al")])
def test_a_nickname_is_less_likely_the_more_names_it_stands_for(name, nickname):
    likelihood = max(1 - 0.05 * len(nicknames.NickNamer().canonicals_of(nickname)), 0.6)
    assert score("person_name", f"{name} Smith", f"{nickname} Smith") == pytest.approx((likelihood + 1) / 2)


def test_two_nicknames_of_one_name_do_not_match():
    assert score("person_name", "Peggy Smith", "Daisy Smith") == 0


OWN = {"Name": ["Józef", "Robert", "William"], "Nickname": ["Ziutek", "Bob", "Bill"], "Likelihood": [None, "0,5", "0"]}


@pytest.mark.parametrize(
    ("one", "other", "likelihood"), [("Jozef", "Ziutek", 0.95), ("Bob", "Robert", 0.5), ("Bill", "William", 0)]
)
def test_a_users_table_adds_changes_and_removes_nicknames(one, other, likelihood):
    expected = likelihood and (likelihood + 1) / 2
    assert score("person_name", f"{one} Kay", f"{other} Kay", nicknames=OWN) == pytest.approx(expected)


def test_given_name_takes_a_users_table_too():
    pair = "Jozef Kay", "Ziutek Kay"
    assert score("given_name", *pair) < 0.5 < score("given_name", *pair, nicknames=OWN)


def test_a_users_table_may_be_a_file(tmp_path):
    (path := tmp_path / "nicknames.csv").write_text("name,nickname\nJozef,Ziutek\n")
    assert score("person_name", "Jozef Kay", "Ziutek Kay", nicknames=str(path)) == pytest.approx(0.975)


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ({"name": ["a"], "short": ["b"]}, "no column .* 'nickname'"),
        ({"name": ["a"], "nickname": ["b"], "likelihood": [90]}, "likelihood '90'"),
        ({"name": ["a"], "nickname": ["b"], "likelihood": ["high"]}, "likelihood 'high'"),
    ],
)
def test_a_bad_nickname_table_is_refused_with_the_cause(own, cause):
    with pytest.raises(barm.BarmError, match=cause):
        score("person_name", "a", "b", nicknames=own)


@pytest.mark.parametrize(
    "written",
    [
        "Ada B. Cole, Dirk van Dam, Eve Lin-Fox",
        "eve lin-fox , dirk van dam , ada b cole , m",
        "Ada B. Cole, Dirk van Dam, and Eve Lin-Fox, editors.",
        "Ada B. Cole, Ph.D., Dirk van Dam Jr., Eve Lin-Fox , et al.",
        "Ada B. Cole with Dirk van Dam &amp; Eve Lin-Fox (Illustrator)",
        "Ada B. Cole\nDirk van Dam\nEve Lin-Fox",
        "Cole, Ada B.; van Dam, Dirk; Lin Fox, Eve",
        "COLE, ADA B. (EDT)/ VAN DAM, DIRK/ LIN-FOX, EVE (SAN JOSE STATE UNIVERSITY, CALIFORN",
        "Cole, Ada B., Van Dam, Dirk, Jr., Lin-Fox, Eve,",
        "Cole, Ada B., Dirk van Dam, and Eve Lin-Fox",
        "Cole- Ada B./ Van Dam- Dirk/ Lin-Fox- Eve",
        "By (author) Cole, Ada B. (Author) van Dam, Dirk (Joint Author) Lin-Fox, Eve",
        "Cole, Ada B.Vandam, Dirk; Lin-Fox, Eve",
        "Cole, Vandam, Lin-Fox",
    ],
)
def test_lists_as_they_are_written(written):
    assert score("author_list", written, "Dirk van Dam; Eve Lin-Fox; Ada Cole", over="both") == 1


@pytest.mark.parametrize(
    ("one", "other", "options", "expected"),
    [
        ("kearns, m., li, m., & valiant, l.", "Leslie Valiant, Ming Li, Michael Kearns", {}, 0.925),
        ("freund y., seung h.s. and ng a.", "Andrew Ng, Yoav Freund, Henry Seung", {}, 0.925),
        ("Clement Yu", "Weiyi Meng and Clement Yu", {}, 1),
        ("Clement Yu", "Weiyi Meng and Clement Yu", {"over": "both"}, 2 / 3),
        ("Clement Yu, Can Lin", "Weiyi Meng and Clement Yu", {}, 0.5),
        ("J. Wolf, Jay Wolf", "Jay Wolf, Kay Wolf", {}, 0.5),
        ("J. Wolf, Jay Wolf", "Jay Wolf, Joe Wolf", {}, (1 + 0.925) / 2),
        (["Garcia Molina, Hector", None, "Yu, C."], ["Clement Yu", "Hector Garcia-Molina"], {}, (1 + 0.925) / 2),
        (["Clement Yu"], [], {}, np.nan),
        ("Clement Yu", "et al.", {}, np.nan),
    ],
)
def test_lists_are_aligned_one_to_one(one, other, options, expected):
    assert score("author_list", one, other, **options) == pytest.approx(expected, nan_ok=True)


def test_alignment_equals_a_plain_greedy_one():
    chance = random.Random(3)
    names = [
        f"{given} {surname}" for given in ("", "R.", "Robert", "Bob", "Ruth", "R. J.") for surname in ("Wu", "Kay")
    ]
    lists = [chance.choices(range(len(names)), k=chance.randint(1, 6)) for _ in range(25)]

    def square(measure, values):
        table, (left, right) = barm.Table.of({"name": values}), np.indices((len(values),) * 2, np.int32)
        compare = barm.load("value matcher", measure).prepare(table, ("name",), barm.Statistics())
        return compare(left.ravel(), right.ravel()).reshape(left.shape)

    alike, ours = square("person_name", names), square("author_list", [[names[n] for n in one] for one in lists])
    for (row, one), (column, other) in itertools.product(enumerate(lists), repeat=2):
        grid, total = alike[np.ix_(one, other)], 0.0
        while grid.any():
            best = np.unravel_index(grid.argmax(), grid.shape)
            total += grid[best]
            grid[best[0]] = grid[:, best[1]] = 0
        assert ours[row, column] == pytest.approx(total / min(grid.shape), abs=1e-6)


def test_the_first_hundred_authors_count():
    many = [f"Ann Kay{number}" for number in range(101)]
    assert score("author_list", many, many[99:]) == 0.5
