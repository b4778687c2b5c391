"""No part of a password is in an error, or in what led to it."""

import traceback
from urllib.parse import quote

import pytest

import barm_core as barm

SIGNS = ["", "@", "/", "?", "#", ":", "%", "%ff", " ", "[", "&", "=", "℀", "\n"]


def complaint(action, *arguments):
    with pytest.raises(barm.BarmError) as caught:
        action(*arguments)
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("sign", SIGNS)
def test_a_wrong_or_badly_escaped_password_is_not_quoted(server, sign):
    # The option `host` outranks whatever a broken URL would be taken to name, so only our server is ever tried.
    password, place = f"hunter{sign}gatherer", f"host={quote(server, safe='')}&port=5432"
    for url in (
        f"postgresql://ann:{password}@/postgres?{place}&table=t",
        f"postgresql:///postgres?{place}&user=ann&password={password}&table=t",
    ):
        said = complaint(barm.Input.read, url, "") + complaint(barm.check_outputs, [url], [])
        assert "hunter" not in said
        assert "gatherer" not in said
        assert "password" in said


def test_a_password_with_signs_works_once_escaped(postgresql):
    postgresql.run("CREATE ROLE bo LOGIN PASSWORD 'a@/ %&b'")
    url = "postgresql://bo:a%40%2F%20%25%26b@" + postgresql.url.partition("@")[2]
    assert postgresql.source.read(f"{url}?query=SELECT current_user").item() == "bo"


def test_the_right_password_is_not_quoted(postgresql):
    password = postgresql.url.split(":")[2].partition("@")[0]
    wrong = [
        postgresql.url,
        postgresql.table("absent"),
        postgresql.query("SELECT nothing"),
        f"{postgresql.url}_absent",
        postgresql.url.replace("postgresql", "postgersql"),
        postgresql.url.replace("5432", "5433"),
    ]
    said = [complaint(barm.Input.read, url, "") for url in wrong] + [complaint(barm.Model.load, postgresql.url)]
    said.append(repr(barm.Input.read(postgresql.query("SELECT 1"), "")))
    assert password not in "".join(said)
