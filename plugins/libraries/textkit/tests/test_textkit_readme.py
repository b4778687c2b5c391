import doctest
import re
from pathlib import Path

import barm_textkit as textkit

README = Path(__file__).parents[1] / "README.md"


def test_the_examples_run():
    outcome = doctest.testfile(str(README), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_every_name_is_described():
    assert set(textkit.__all__) <= set(re.findall(r"`@?(\w+)", README.read_text("utf-8")))
