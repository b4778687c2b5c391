"""Sets by name, from a server of our own."""

import functools
import hashlib
import http.server
import threading
import zipfile

import pytest

import barm_core as barm
from barm_harness import published

FILES = {
    "a.csv": b"rec_id,name\nrec-1-org,Ada\nrec-2-org,Bo\n",
    "b.csv": b"rec_id,name\nrec-1-dup-0,Adda\nrec-3-org,Cy\n",
    "gold.csv": b"idA,idB\nrec-1-org,rec-1-dup-0\n",
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    (site := tmp_path / "site").mkdir()
    with zipfile.ZipFile(site / "all.zip", "w") as archive:
        for name, content in FILES.items():
            (site / name).write_bytes(content)
            archive.writestr(name, content)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        shared = {
            "credit": "Us.",
            "tables": {name: hashlib.sha256(FILES[name]).hexdigest() for name in ("a.csv", "b.csv")},
        }
        entries = {
            "zipped": shared | {"address": address + "all.zip", "matches": "gold.csv", "pairs": 1},
            "short": shared | {"address": address, "matches": "gold.csv", "pairs": 2},
            "loose": shared | {"address": address, "entity": r"rec-(\d+)-"},
        }
        monkeypatch.setattr(published, "catalogue", lambda: entries)
        monkeypatch.setenv("BARM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield site
        server.shutdown()


def test_a_set_is_downloaded_once(site):
    first = published.load("zipped")
    (site / "all.zip").unlink()
    again = published.load("zipped")
    assert [path.read_bytes() for path in again.tables] == [FILES["a.csv"], FILES["b.csv"]]
    assert again.truth.to_dicts() == [{"left_id": "rec-1-org", "right_id": "rec-1-dup-0"}]
    assert (first.tables, first.credit) == (again.tables, "Us.")


def test_the_truth_of_a_generated_set_is_in_its_ids(site):
    assert published.load("loose").truth["cluster"].to_list() == ["1", "2", "1", "3"]


def test_a_damaged_copy_is_replaced(site):
    published.load("loose").tables[0].write_bytes(b"damaged")
    assert published.load("loose").tables[0].read_bytes() == FILES["a.csv"]


@pytest.mark.parametrize(("name", "file"), [("loose", "b.csv"), ("zipped", "all.zip")])
def test_a_wrong_download_is_refused_and_not_kept(site, name, file):
    right = (site / file).read_bytes()
    (site / file).write_bytes(b"<html>Moved</html>")
    with pytest.raises(barm.BarmError, match=r"checksum|cannot download"):
        published.load(name)
    (site / file).write_bytes(right)
    assert published.load(name).tables[1].read_bytes() == FILES["b.csv"]


def test_a_truth_of_the_wrong_length_is_refused(site):
    with pytest.raises(barm.BarmError, match="should list 2 pairs"):
        published.load("short")


def test_a_missing_file_says_where_to_look(site):
    (site / "a.csv").unlink()
    with pytest.raises(barm.BarmError, match=r"cannot download a\.csv of loose .* http://127"):
        published.load("loose")


def test_every_set_has_its_credit_and_checksums():
    for entry in published.catalogue().values():
        assert entry["credit"]
        assert entry["address"].startswith("https://")
        assert {len(checksum) for checksum in entry["tables"].values()} == {64}
