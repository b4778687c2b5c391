import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)  # a page may wait for a run


@pytest.fixture(scope="session")
def chromium():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(chromium):
    """A tab. The test fails if a script on it does, or if it loads anything from elsewhere or against its policy."""
    page, faults = chromium.new_page(), []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda asked: asked.url.startswith("http://127.0.0.1:") or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="session")
def press():
    """Presses a key or clicks a button, as if the page had been read. It returns once the page has moved on."""

    def press(page, key, moves_on=True):
        before = page.query_selector("main")
        page.evaluate("shownAt = -Infinity")
        page.keyboard.press(key) if isinstance(key, str) else key.click()
        if moves_on:
            before.wait_for_element_state("hidden")

    return press


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a command in an empty folder. It gives the process, and the address that it printed."""
    monkeypatch.chdir(tmp_path)
    started = []

    def start(line):
        words = [sys.executable, "-m", "barm_core", *line.split(), "--no-open"]
        started.append(process := subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        for said in process.stdout:
            if address := re.search(r"http://\S+", said):
                return process, address[0]
        pytest.fail("no address was printed")

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()
