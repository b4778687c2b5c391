"""Time every installed record matcher: fit 50,000 pairs, then score a million others in one call.

    python tests/benchmarks/record_matchers.py [NAME[:K=V,...] ...] [--fit PAIRS] [--soft]

The pairs are generated: eight attributes with two related measures each, gaps, and a few wrong labels. F1 is against
the true classes of the scored pairs. The exit status is 1 if a matcher is over its time.
"""

import argparse
import sys
import time

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import barm_core as barm

GAPS = (0, 0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)  # the share of pairs that lack each attribute
MATCHES, WRONG_LABELS = 0.1, 0.01
FIT_SECONDS_PER_PAIR, SCORE_SECONDS_PER_PAIR = 10 / 50_000, 1 / 1_000_000


def generate(pairs, random):
    truth = random.random(pairs) < MATCHES
    kinship = random.normal(0, 0.6, pairs)  # some non-matches are close in everything, as housemates are
    values = np.empty((pairs, 2 * len(GAPS)), np.float32, order="F")
    for attribute, gap in enumerate(GAPS):
        likeness = np.where(truth, 1.6, -1.4) + kinship + random.normal(0, 1.3 + 0.1 * attribute, pairs)
        missing = random.random(pairs) < gap
        for measure in range(2):
            scores = (1.3 * barm.probability(likeness + random.normal(0, 0.4, pairs)) - 0.15).clip(0, 1)
            if measure and attribute % 2:  # as an overlap of a few words is
                scores = np.round(scores * 6) / 6
            values[:, 2 * attribute + measure] = np.where(missing, np.nan, scores)
    columns = tuple(
        barm.Column(f"measure {place % 2}", (f"attribute {place // 2}",)) for place in range(values.shape[1])
    )
    table = barm.Table.of(pl.DataFrame({"name": ["one", "other"]}))
    return barm.MatchingMatrix(values, columns, barm.PositioningMatrix(table, np.zeros(pairs), np.ones(pairs))), truth


def training_set(pairs, soft, random):
    if not soft:
        matching, truth = generate(pairs, random)
        return matching, truth ^ (random.random(pairs) < WRONG_LABELS), np.ones(pairs)
    matching, truth = generate(pairs // 2, random)
    chances = barm.probability(np.where(truth, 4.0, -6.0) + random.normal(0, 2, len(truth)))
    twice = matching[np.tile(np.arange(len(truth)), 2)]
    return twice, np.repeat([True, False], len(truth)), np.concatenate([chances, 1 - chances])


def timed(work, *arguments):
    wall, processor = time.perf_counter(), time.process_time()
    outcome = work(*arguments)
    return outcome, time.perf_counter() - wall, time.process_time() - processor


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("matchers", nargs="*", default=list(barm.installed("record matcher")))
    parser.add_argument("--fit", type=int, default=50_000, metavar="PAIRS")
    parser.add_argument("--score", type=int, default=1_000_000, metavar="PAIRS")
    parser.add_argument("--soft", action="store_true", help="each pair is in both classes, with weights that sum to 1")
    options = parser.parse_args()
    random = np.random.default_rng(0)
    training = training_set(options.fit, options.soft, random)
    small = training_set(500, options.soft, random)
    scored, truth = generate(options.score, random)

    print(f"Seconds (processor seconds) to fit {options.fit:,} pairs and score {options.score:,}")
    print(f"{'matcher':24} {'first use':>9} {'fit':>15} {'score':>15} {'F1':>6}")
    late = False
    for name in options.matchers:
        step = barm.Step.parse(name)
        start = time.perf_counter()
        matcher = barm.load("record matcher", step.plugin, **step.options)
        matcher.fit(*small)  # imports and compilation are timed apart
        matcher.predict(small[0])
        first_use = time.perf_counter() - start
        with threadpool_limits(1):  # as in a run
            _, *fit = timed(matcher.fit, *training)
        chances, *score = timed(matcher.predict, scored)
        found = chances > 0.5
        f1 = 200 * np.sum(found & truth) / (found.sum() + truth.sum())
        over = fit[0] > FIT_SECONDS_PER_PAIR * options.fit or score[0] > SCORE_SECONDS_PER_PAIR * options.score
        times = " ".join(f"{wall:7.2f} ({processor:5.2f})" for wall, processor in (fit, score))
        print(f"{name:24} {first_use:9.2f} {times} {f1:6.1f}{'  over' if over else ''}", flush=True)
        late |= over
    return int(late)


if __name__ == "__main__":
    sys.exit(main())
