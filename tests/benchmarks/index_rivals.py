"""The rivals' searches for new records, on people. Usage: index_rivals.py dedupe|splink FOLDER

Run it where dedupe, Splink, pandas and pyarrow are installed. FOLDER is as for index.py. dedupe's Gazetteer is trained
on 200 true matches and 200 other pairs. Splink has a hand-written model, which it trains on both tables.
"""

import random
import sys
import time
import uuid
from pathlib import Path

import numpy as np
import pandas as pd

ONE_BY_ONE, BATCH = 100, 5000


def gazetteer(left, right, matches):
    import dedupe

    def records(frame):
        return frame.astype(object).where(frame.notna(), None).set_index("id").to_dict("index")

    asked, reference, rng = records(left), records(right), random.Random(0)
    true = [(asked[one], reference[other]) for one, other in matches.tail(200).to_numpy()]
    namesakes = {record["surname"]: record for record in reference.values()}
    others = [(one, namesakes.get(one["surname"], other)) for one, other in true[:100]]
    others = [pair for pair, known in zip(others, true, strict=False) if pair[1] is not known[1]]
    others += [(one, rng.choice(true)[1]) for one in rng.sample(list(asked.values()), 200 - len(others))]
    matcher = dedupe.Gazetteer([dedupe.variables.String(name, has_missing=True) for name in left.columns[1:]], 0)
    labelled = zip(*true, *others, strict=True)
    samples = [
        [*rng.sample(list(side.values()), 300), *own] for side, own in zip((asked, reference), labelled, strict=True)
    ]
    matcher.prepare_training(
        *(dict(enumerate(sample, 10_000 * at)) for at, sample in enumerate(samples)), sample_size=300
    )
    matcher.mark_pairs({"match": true, "distinct": others})
    matcher.train(index_predicates=False)
    matcher.index(reference)
    return lambda frame: {(one, found[0][0]) for one, found in matcher.search(records(frame), 0.5) if found}


def splink(left, right, _):
    import splink.comparison_library as cl
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    keys = "email", "phone", "surname dob", "given_name dob", "postcode dob", "street postcode", "given_name street"
    settings = SettingsCreator(
        link_type="link_only",
        unique_id_column_name="id",
        comparisons=[
            *map(cl.NameComparison, ["given_name", "surname"]),
            cl.DateOfBirthComparison("dob", input_is_string=True),
            cl.LevenshteinAtThresholds("email", [2]),
            cl.JaroWinklerAtThresholds("street", [0.9]),
        ],
        blocking_rules_to_generate_predictions=[block_on(*key.split()) for key in (*keys, "given_name surname city")],
    )
    api = DuckDBAPI()
    tables = [api.register(frame, dataset_display_name=name) for name, frame in (("asked", left), ("known", right))]
    linker = Linker(tables, settings)
    sure = [block_on("email"), block_on("given_name", "surname", "dob")]
    linker.training.estimate_probability_two_random_records_match(sure, 0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
    for rule in block_on("email"), block_on("surname", "dob"):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    for column in "given_name", "surname":
        linker.table_management.compute_tf_table(column)

    def search(frame):
        new = api.register(frame, dataset_display_name="asked", table_name=f"new_{uuid.uuid4().hex}")
        pairs = linker.inference.predict_between(new, tables[1], threshold_match_probability=0.5).as_pandas_dataframe()
        best = pairs.sort_values("match_weight").drop_duplicates("id_l", keep="last")
        return set(zip(best["id_l"], best["id_r"], strict=True))

    return search


if __name__ == "__main__":
    rival, folder = {"dedupe": gazetteer, "splink": splink}[sys.argv[1]], Path(sys.argv[2])
    left, right, matches = (
        pd.read_csv(folder / f"{name}.csv", dtype="string") for name in ("left", "right", "matches")
    )
    start = time.process_time()
    search = rival(left, right, matches)
    print(f"prepared in {time.process_time() - start:.0f} s of CPU")
    times = []
    for asked in [*(left[row : row + 1] for row in range(ONE_BY_ONE)), left[:BATCH]]:
        start = time.process_time()
        found = search(asked)
        times.append(time.process_time() - start)
    truth = set(map(tuple, matches[matches["left_id"].isin(asked["id"])].to_numpy()))
    print(
        "one record: median {:.1f} ms of CPU, 95th percentile {:.1f}".format(*np.percentile(times[:-1], [50, 95]) * 1e3)
    )
    print(f"{BATCH / times[-1]:,.0f} a second of CPU; F1 {200 * len(found & truth) / (len(found) + len(truth)):.1f}")
