from pathlib import Path

import numpy as np
import pytest

import barm_core as barm
from barm_core.basics import storage

STORED = Path(__file__).with_name("stored")


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    def interrupted():
        with barm.whole_file(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "out.csv").touch(mode=0o600)
    with barm.whole_file(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_link_to_an_input_is_no_place_for_an_output(tmp_path, books):
    (tmp_path / "link.csv").symlink_to(books[0])
    with pytest.raises(barm.BarmError, match="would replace"):
        barm.check_outputs([tmp_path / "link.csv"], books)


def test_an_archive_is_refused_if_newer_cut_short_pickled_or_of_another_kind(tmp_path, monkeypatch):
    storage.save_archive(tmp_path / "matrix", "blocking matrix", {})
    (tmp_path / "short").write_bytes((tmp_path / "matrix").read_bytes()[:-30])
    np.savez(tmp_path / "pickled.npz", json=np.array([{"holds": "model"}], object))
    with monkeypatch.context() as later:
        later.setattr(storage, "ARCHIVE_VERSION", storage.ARCHIVE_VERSION + 1)
        storage.save_archive(tmp_path / "newer", "model", {})
    complaints = {
        "matrix": "holds a blocking matrix",
        "short": "damaged",
        "pickled.npz": "damaged",
        "newer": "newer BARM",
    }
    for name, complaint in complaints.items():
        with pytest.raises(barm.BarmError, match=complaint):
            barm.Model.load(tmp_path / name)


@pytest.mark.parametrize(
    "options",
    [{path.name.partition("-")[0]: path} for path in sorted(STORED.iterdir())],
    ids=lambda options: next(iter(options.values())).name,
)
def test_each_stored_format_still_opens(options, books, book_f1):
    assert book_f1(barm.link(*books, **options).pairs) > 0.95


def test_an_archive_holds_only_what_it_is_given(tmp_path):
    storage.save_archive(tmp_path / "model", "model", {"weights": np.arange(3)})
    with np.load(tmp_path / "model") as arrays:
        assert sorted(arrays) == ["array0", "json"]
    with pytest.raises(ValueError, match="pickling"):
        storage.save_archive(tmp_path / "model", "model", {"weights": np.array([{}])})
