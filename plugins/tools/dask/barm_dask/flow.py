"""The core's flow, with each stage on partitions."""

from pathlib import Path
from typing import Any

from attrs import evolve

from barm_core import Input, Job, Labels, Options, Plan

from .blocking import candidates, check_keyed
from .cluster import Cluster
from .folders import write_part
from .outcome import Tally
from .partition import Whole
from .reading import Pieces, with_ids
from .resolving import lowest_that_counts, settle
from .scoring import learn, score, with_rivals
from .stacking import Stacked
from .writing import write_entities, write_pairs


def check_partitioned(plan: Plan) -> None:
    """Refuse a plugin that needs all the rows or all the pairs at once."""
    for step in plan.blockers:
        check_keyed(step)
    lowest_that_counts(plan)


def run_partitioned(
    cluster: Cluster, pieces: Pieces, plan: Plan, options: Options, linking: bool, folder: Path
) -> list[Tally]:
    labels: Labels = options.labels
    cluster.stage = "Preparing the columns"
    stacked = Stacked.of(cluster, pieces, with_ids(plan), linking, labels.ids)
    cluster.stage = "Counting values"
    whole = Whole.of(cluster, stacked, options, labels)
    cluster.stage = "Finding candidates"
    pairs = candidates(cluster, stacked, whole.labelled)
    whole = with_rivals(cluster, whole, pairs)
    cluster.stage = "Learning"
    model = evolve(options.model, plan=stacked.plan) if options.model else learn(cluster, whole, pairs)
    cluster.stage = "Comparing pairs"
    pairs = score(cluster, whole, pairs, model)
    cluster.stage = "Forming entities"
    answers = settle(cluster, whole, pairs, model)
    cluster.stage = "Writing"
    return write_pairs(cluster, answers, folder) if linking else write_entities(cluster, answers, pieces, folder)


def run_whole(cluster: Cluster, pieces: Pieces, keywords: dict[str, Any], linking: bool, folder: Path) -> list[Tally]:
    """Tables that fit in one partition run on one worker as on one machine, so any plugin serves."""

    def run(part: int) -> Tally:
        inputs = [Input(table.name, table.read(slice(0, len(table)))) for table in pieces.folders]
        result = Job.of(*inputs, linking=linking, **keywords).run()
        write_part(answer := result.pairs if linking else result.entities, folder, part)
        return Tally.of_pairs(answer) if linking else Tally.of_entities(answer, answer.to_series(-3).n_unique())

    cluster.stage = "Working in one partition"
    return cluster.map(run, [0])
