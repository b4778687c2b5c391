import doctest
import re
import tomllib
from pathlib import Path

import barm_core as barm

README = Path(__file__).parents[1] / "README.md"


def test_the_examples_run():
    outcome = doctest.testfile(str(README), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed
    for step in tomllib.loads(re.search(r"```toml(.*?)```", README.read_text("utf-8"), re.DOTALL)[1])["comparisons"]:
        barm.load("value matcher", step["plugin"], **step.get("options", {}))


def test_every_measure_is_listed():
    ours = {name for name, point in barm.installed("value matcher").items() if point.dist.name == "barm-simmetrics"}
    assert ours <= set(re.findall(r"`(\w+)`", README.read_text("utf-8")))
