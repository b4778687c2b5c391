"""What each mechanism of the default is worth: mean F1 over the folders given, with one at a time switched off.

    python tests/benchmarks/ablation.py DATA/*

The folders are as for accuracy.py. Each line ends with the set that loses most.
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import attrs
import numpy as np
from accuracy import f1

import barm_core as barm
import barm_linkage
from barm_auto import planning, priors, recipes, worth
from barm_selftaught import clusters, duplicates, match_rate, pseudo_labels, rivals, vetoes


def returning(owner, name, value):
    return patch.object(owner, name, lambda *_: value)


def unchanged(owner, name):
    return patch.object(owner, name, lambda first, *_, **__: first)


def without_option(**off):
    cluster = barm_linkage.AverageLink.cluster

    def patched(own, *arguments):
        return cluster(attrs.evolve(own, **off), *arguments)

    return patch.object(barm_linkage.AverageLink, "cluster", patched)


SWITCHES = {
    "testing the columns": unchanged(planning, "_borne_out"),
    "a firm's offices": returning(worth.Verdicts, "_has_offices", False),
    "slid columns": returning(planning, "slid_into", []),
    "shared allowances": unchanged(priors, "_within"),
    **{f"the {name} comparison": patch.dict(recipes.RECIPES["further"], {name: []}) for name in ("swapped", "covered")},
    "softening vetoes": unchanged(vetoes, "_softened"),
    "easing objections": unchanged(vetoes, "_eased"),
    "the valley": patch.object(match_rate, "_STEPS", np.zeros(1)),
    "the duplicate rate": returning(match_rate, "_log_duplicate_rate", 0.0),
    "the winners' match rate": returning(rivals.FromRivals, "match_rate", 0.0),
    "the label shift": returning(rivals.FromRivals, "prior_shift", 0.0),
    "caution": returning(rivals.FromRivals, "caution", 0.0),
    "strays": returning(clusters.FromClusters, "_strays", np.False_),
    "tight clusters": patch.object(clusters, "_TIGHT", np.inf),
    "the odds of a lookup": patch.object(duplicates, "_LOOKED_UP", 0.0),
    "learning": patch.object(pseudo_labels, "_FEWEST", np.inf),
    "temperature": patch.object(clusters.FromClusters, "confidence", 1.0),
    "competition": patch.object(barm_linkage, "contested", lambda _, scores, __: scores),
    "coverage": without_option(coverage_power=0.0),
    "repeated spellings": without_option(copies_power=0.0),
}


def scores(folders, written):
    for folder in folders:
        tables = [path for name in ("left", "right", "records") if (path := folder / f"{name}.csv").exists()]
        barm.Job.of(*tables).run().write(written)
        yield f1(folder, written)


if __name__ == "__main__":
    folders = [
        path for path in map(Path, sys.argv[1:]) if any(map(Path.exists, [path / "matches.csv", path / "clusters.csv"]))
    ]
    with tempfile.TemporaryDirectory() as scratch:
        written = Path(scratch) / "out.csv"
        usual = np.array([*scores(folders, written)])
        print(f"{'the default':26}{usual.mean():6.1f}")
        for name, switch in SWITCHES.items():
            with switch:
                change = np.array([*scores(folders, written)]) - usual
            print(f"{name:26}{change.mean():+6.1f}   {folders[change.argmin()].name} {change.min():+.1f}", flush=True)
