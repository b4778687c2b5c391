"""`barm serve` under eight clients for a minute. Usage: serving.py REFERENCE ROWS.csv"""

import json
import re
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import psutil

CLIENTS, SECONDS = 8, 60


def client(url, records, until):
    """Each request's seconds, or NaN if it failed."""
    direct, times = urllib.request.build_opener(urllib.request.ProxyHandler({})), []
    while (start := time.perf_counter()) < until:
        body = json.dumps({"record": records[len(times) % len(records)], "top": 3}).encode()
        try:
            direct.open(urllib.request.Request(url, body, {"Content-Type": "application/json"})).read()
            times.append(time.perf_counter() - start)
        except OSError:
            times.append(np.nan)
    return times


if __name__ == "__main__":
    records = pl.read_csv(sys.argv[2], infer_schema=False, n_rows=20_000).to_dicts()
    with psutil.Popen([sys.executable, "-m", "barm_core", "serve", sys.argv[1]], stdout=subprocess.PIPE) as server:
        try:
            url = re.search(r"http\S+/lookup", b"".join(server.stdout.readline() for _ in range(3)).decode())[0]
            until, spent, memory = time.perf_counter() + SECONDS, sum(server.cpu_times()[:2]), []
            with ThreadPoolExecutor(CLIENTS) as pool:
                work = [pool.submit(client, url, records[first::CLIENTS], until) for first in range(CLIENTS)]
                for _ in range(6):
                    time.sleep(SECONDS / 6)
                    memory.append(server.memory_info().rss // 10**6)
            times, spent = np.concatenate([each.result() for each in work]), sum(server.cpu_times()[:2]) - spent
        finally:
            server.terminate()
    print(f"{len(times):,} requests, {np.isnan(times).sum()} failed, {1000 * spent / len(times):.0f} ms of CPU each")
    print("median {:.0f} ms, 95th percentile {:.0f} ms".format(*1000 * np.nanpercentile(times, [50, 95])))
    print("MB every ten seconds:", *memory)
