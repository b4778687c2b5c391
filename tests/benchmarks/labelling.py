"""The time from a key to the next question on the page, in headless Chromium, while the model refits behind it.

    python tests/benchmarks/labelling.py FOLDER [ANSWERS]

FOLDER holds records.csv and clusters.csv (id, cluster). The truth answers three times a second, so a refit always runs.
"""

import csv
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

# From the key to the frame that draws the new question.
TIMED = """key => new Promise(done => {
  const start = performance.now();
  const shown = new MutationObserver(() => {
    shown.disconnect();
    requestAnimationFrame(() => done(performance.now() - start));
  });
  shown.observe(document.body, {childList: true});
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def waits(address, clusters, answers):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        for _ in range(answers):
            one, other = page.locator(".versus .id").all_inner_texts()
            time.sleep(1 / 3)
            yield page.evaluate(TIMED, "y" if clusters[one] == clusters[other] else "n")


if __name__ == "__main__":
    folder, answers = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200
    with (folder / "clusters.csv").open() as file:
        clusters = {row["id"]: row["cluster"] for row in csv.DictReader(file)}
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        command = ["barm", "label", folder / "records.csv", "-o", Path(scratch) / "labels.csv", "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
                print(f"{len(clusters):,} records, ready in {time.perf_counter() - start:.1f} s")
                median, most, longest = np.percentile(list(waits(address, clusters, answers)), [50, 95, 100])
            finally:
                server.kill()
    print(f"{answers} answers: median {median:.0f} ms, 95th percentile {most:.0f} ms, longest {longest:.0f} ms")
