"""What explaining, reporting and merging add to a run. Usage: reporting.py TABLE [TABLE]"""

import sys
import tempfile
import time
from pathlib import Path

import barm_core as barm


def timed(name, work):
    wall, processor = time.perf_counter(), time.process_time()
    outcome = work()
    print(f"{name:10}{time.perf_counter() - wall:7.2f} s{time.process_time() - processor:7.2f} s of CPU")
    return outcome


if __name__ == "__main__":
    result = timed("run", lambda: barm.Job.of(*sys.argv[1:]).run())
    timed("entities", lambda: result.members)
    with tempfile.TemporaryDirectory() as folder:
        timed("report", lambda: result.report(Path(folder, "report.html")))
        size = Path(folder, "report.html").stat().st_size
    timed("merged", result.merged)
    timed("explain", lambda: result.explain(*result.table.members["id"].gather([0, -1])))
    print(f"The report takes {size / 1000:.0f} kB.")
