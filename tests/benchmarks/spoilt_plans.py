"""What share of the loss 50 answers win back, on plans that are spoilt on purpose. The truth is the labeller.

    python tests/benchmarks/spoilt_plans.py DATA [SET...] [--answers 50] [--every 10]

DATA holds a folder per set, as for accuracy.py. The loss is against the default plan without labels.
"""

import argparse
import logging
import tempfile
from pathlib import Path

from few_labels import KINDS, answered

import barm_core as barm

LEAST_LOSS = 2  # points of F1, below which a plan has not been spoilt


def veto(column):
    """Any difference in this column rules a pair out."""
    return {"measure": [barm.Comparison("same_value", (column,), barm.Prior(agreement=0, conflict=18))]}


SPOILT = [
    ("dblp-scholar", "wrong duplicates", {"duplicates": "no"}),
    ("patent-inventors", "wrong duplicates", {"duplicates": "no"}),
    ("abt-buy", "wrong duplicates", {"duplicates": "yes"}),
    ("amazon-google", "wrong duplicates", {"duplicates": "yes"}),
    ("autofj-hospital", "wrong duplicates", {"duplicates": "yes"}),
    ("abt-buy", "false veto", veto("price")),
    ("amazon-google", "false veto", veto("price")),
    ("dblp-acm", "false veto", veto("authors")),
    ("fodors-zagats", "false veto", veto("type")),
    ("cora", "false veto", veto("venue")),
    ("abt-buy", "wrong kind", {"kind": "description=identifier"}),
    ("abt-buy", "wrong kind", {"kind": "price=birth_date"}),
    ("abt-buy", "wrong kind", {"kind": "name=person_name"}),
    ("amazon-google", "wrong kind", {"kind": "price=pages"}),
    ("amazon-google", "wrong kind", {"kind": "price=key"}),
    ("autofj-hospital", "wrong kind", {"kind": "title=person_name"}),
    ("dblp-acm", "narrow blocker", {"blocker": "sorted_neighbourhood:attributes=authors,window=3"}),
    ("febrl3", "narrow blocker", {"blocker": "key:attributes=postcode", "feedback": "none"}),
]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", help="by their name or by their fault")
    parser.add_argument("--answers", type=int, default=50)
    parser.add_argument("--every", type=int, default=10)
    arguments, shares = parser.parse_args(), []
    logging.getLogger("barm").setLevel(logging.ERROR)
    print(f"{'':36}{'default':>8}{'spoilt':>8}{'answers':>8}  won back")
    for name, fault, options in SPOILT:
        if arguments.sets and not {name, fault} & {*arguments.sets}:
            continue
        folder = arguments.data / name
        data = next(kind for file, kind in KINDS.items() if (folder / file).exists())(folder)
        sound = data.f1(data.read().job.run())
        with tempfile.TemporaryDirectory() as scratch:
            unaided, labels = answered(data, data.read(**options), Path(scratch), arguments.answers, arguments.every)
            spoilt, mended = data.f1(unaided), data.f1(data.read(**options, labels=labels).job.run())
        shares += [(mended - spoilt) / (sound - spoilt)] if (is_spoilt := sound - spoilt >= LEAST_LOSS) else []
        won = f"{shares[-1]:10.0%}" if is_spoilt else ""
        print(f"{name:18}{fault:18}{sound:8.1f}{spoilt:8.1f}{mended:8.1f}{won}", flush=True)
    print(f"{sum(share >= 0.9 for share in shares)} of {len(shares)} win back nine tenths")
