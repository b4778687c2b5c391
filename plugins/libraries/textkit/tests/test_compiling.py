"""Kernels and their cache. They extend Numba's classes, so tox also runs these under its oldest and newest versions."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import barm_textkit as textkit


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    # A plain file in the way stops even the superuser from making the folders that Numba tries.
    (blocked := tmp_path / "__pycache__").touch()
    (tmp_path / "loop.py").write_text("import barm_textkit\nprint(barm_textkit.kernel(lambda x: x + 1)(1))")
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    run = subprocess.run([sys.executable, tmp_path / "loop.py"], env=os.environ | places, capture_output=True)
    assert run.stdout.strip() == b"2", run.stderr


def test_a_cached_kernel_is_renewed_when_one_of_ours_that_it_calls_changes(tmp_path):
    ours = shutil.copytree(Path(textkit.__file__).parent, tmp_path / "barm_textkit", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "loop.py").write_text(
        "from barm_textkit import extra, kernel\n@kernel\ndef loop():\n    return extra.answer()\n"
        "print(loop(), len(loop.stats.cache_hits))"
    )
    printed = []
    for answer in (1, 1, 22):
        (ours / "extra.py").write_text(f"from . import kernel\n@kernel\ndef answer():\n    return {answer}")
        printed.append(subprocess.check_output([sys.executable, tmp_path / "loop.py"], text=True).split())
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]


def test_a_cached_kernel_outlives_an_upgrade_damage_and_a_full_disk(tmp_path):
    def run(prelude=""):
        script = f"{prelude}\nfrom own.outer import loop\nprint(loop(), len(loop.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path, env=environment, text=True)

    def write(name, body):
        (tmp_path / "own" / name).write_text(f"from barm_textkit import kernel\n{body}")

    (tmp_path / "own").mkdir()
    write("__init__.py", "")
    write("outer.py", "from .inner import answer\n@kernel\ndef loop():\n    return answer()")
    write("inner.py", "@kernel\ndef answer():\n    return 1")
    assert run() == "1 0\n"
    write("inner.py", "@kernel\ndef answer():\n    return 22")
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))") == run() == "22 0\n"
    for ending in "nbi", "nbc":
        for file in tmp_path.rglob(f"*.{ending}"):
            file.write_bytes(b"")
        assert run() == "22 0\n"
    assert run() == "22 1\n"


def test_a_cached_kernel_allocates_and_raises_without_the_compiler(tmp_path):
    (tmp_path / "loop.py").write_text(
        "import sys, numpy\nfrom barm_textkit import kernel\n"
        "@kernel\ndef ones(count):\n    if count > 5:\n        raise ValueError('many', count)\n"
        "    return numpy.ones(count)\n"
        "@kernel\ndef loop(count):\n    return ones(count)[1:]\n"
        "try:\n    print(loop(3))\n    loop(6)\nexcept ValueError as error:\n"
        "    print(error, 'numba.np.arrayobj' in sys.modules)"
    )
    printed = [subprocess.check_output([sys.executable, tmp_path / "loop.py"], text=True) for _ in range(2)]
    assert printed == [f"[1. 1.]\n('many', 6) {compiling}\n" for compiling in (True, False)]


def test_a_kernel_that_calls_another_is_sent_to_another_process():
    sender = (
        "import sys\nfrom barm_textkit import kernel\n"
        "@kernel\ndef double(x):\n    return 2 * x\n"
        "@kernel\ndef loop(x):\n    return double(x) + 1\n"
        "from numba import cloudpickle\nsys.stdout.buffer.write(cloudpickle.dumps(loop))"
    )
    sent = subprocess.check_output([sys.executable, "-c", sender])
    receiver = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(3))"
    assert subprocess.check_output([sys.executable, "-c", receiver], input=sent).strip() == b"7"


@textkit.kernel
def doubled(number):
    return 2 * number


def test_a_kernel_that_only_kernels_call_is_not_compiled_on_its_own():
    assert textkit.kernel(lambda number: doubled(number) + 1)(3) == 7
    assert not doubled.signatures
