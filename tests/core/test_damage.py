"""A stored file that is cut short, corrupted or newer is refused in one line, and is never taken for another."""

import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

import barm_core as barm
from barm_core.basics import storage
from barm_core.contracts import plan

STORED = Path(__file__).with_name("stored")
ARCHIVES = {"model-1.barm": ("model", "--model"), "blocks-1.npz": ("blocking matrix", "--blocks")}


def damaged(whole):
    """Cut short, with a bit flipped, with a stretch zeroed or lost, and sent as text."""
    rng = random.Random(0)
    for at in [*range(60), *rng.sample(range(len(whole)), 100), *range(len(whole) - 200, len(whole))]:
        yield whole[:at]
        yield whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]
    for at in rng.sample(range(len(whole)), 30):
        yield whole[:at] + bytes(512) + whole[at + 512 :]
        yield whole[:at] + whole[at + 7 :]
    yield whole.replace(b"\n", b"\r\n")


def content(path, holds):
    return json.dumps(storage.load_archive(path, holds), default=np.ndarray.tolist)


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_damaged_archive_is_refused_or_reads_as_before(name, tmp_path):
    holds, path, outcomes = ARCHIVES[name][0], tmp_path / name, set()
    for data in damaged((STORED / name).read_bytes()):
        path.write_bytes(data)
        try:
            outcomes.add(content(path, holds))
        except barm.BarmError as error:
            outcomes.add(str(error))
    refusal = f"{path} is damaged or is not a BARM {holds}; copy or save it again"
    assert outcomes - {content(STORED / name, holds)} == {refusal}


@pytest.mark.parametrize("name", ARCHIVES)
def test_the_command_refuses_a_short_foreign_or_newer_archive(name, cli, books, monkeypatch):
    holds, option = ARCHIVES[name]
    Path("short").write_bytes((STORED / name).read_bytes()[:-30])
    with zipfile.ZipFile("foreign", "w") as foreign:
        foreign.writestr("json", "text")
    with monkeypatch.context() as later:
        later.setattr(storage, "ARCHIVE_VERSION", storage.ARCHIVE_VERSION + 1)
        storage.save_archive("newer", holds, {})
    causes = {"short": "is damaged", "foreign": f"is not a BARM {holds}", "newer": "upgrade", books[0]: "is not a BARM"}
    for path, cause in causes.items():
        run = cli("link", *books, option, path, "-o", "out.csv")
        assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
        assert f"{path} " in run.stderr
        assert cause in run.stderr


def test_a_plan_cut_short_anywhere_is_refused():
    text = barm.Plan.load(STORED / "plan-1.toml").to_toml().rstrip()
    for length in range(len(text)):
        with pytest.raises(barm.BarmError, match=r"mend that line|add it"):
            barm.Plan.from_toml(text[:length])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("version = 1", "version = 99", "upgrade"),
        ("threshold", "treshold", "did you mean 'threshold'?"),
        ('"authors"', '"author"', "no kind 'author'; did you mean 'authors'?"),
        ('"logistic"', '"logistik"', "did you mean 'logistic'?"),
        ('"shared_words"', '"shared_wrods"', "did you mean 'shared_words'?"),
        ('"average_link"', '"avarage_link"', "did you mean 'average_link'?"),
        ("over =", "ovr =", "did you mean 'over'?"),
        ('["book_title"]', '["book_titel"]', "did you mean 'book_title'?"),
        ('["book_title"]', "3", "expected a name or a list of names"),
        ('{plugin = "logistic"}', '"logistic"', "at record_matcher: expected a table, as in {plugin = ...}"),
        ("threshold", "\0\0\0", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_plan_gets_one_line(cli, books, old, new, complaint):
    Path("plan.toml").write_text((STORED / "plan-1.toml").read_text().replace(old, new))
    run = cli("link", *books, "--plan", "plan.toml", "-o", "out.csv")
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert complaint in run.stderr
    assert not Path("out.csv").exists()


def test_a_file_of_each_format_version_is_kept():
    archives = range(1, storage.ARCHIVE_VERSION + 1)
    wanted = {name.replace("1", str(version)) for name in ARCHIVES for version in archives}
    wanted |= {f"plan-{version}.toml" for version in range(1, plan.PLAN_VERSION + 1)}
    assert wanted <= {path.name for path in STORED.iterdir()}
