"""The core's flow, with each stage on partitions."""

from pathlib import Path
from typing import Any

from attrs import define, field

from barm_core import Input, Job, Labels, Model, Options, Plan, run_stages

from .blocking import candidates, check_keyed
from .executor import Executor
from .folders import write_part
from .outcome import Tally
from .partition import PartitionedJob
from .partitioned_frame import PartitionedFrame
from .reading import Pieces, with_ids
from .resolving import Revise, lowest_that_counts, settle
from .scoring import learn, score, with_rivals
from .stacking import Stacked
from .writing import write_entities, write_pairs


def check_partitioned(plan: Plan) -> None:
    """Refuse a plugin that needs all the rows or all the pairs at once."""
    for step in plan.blockers:
        check_keyed(step)
    lowest_that_counts(plan)


@define
class _Partitioned:
    """The core's `Stages`, on partitions."""

    workers: Executor
    whole: PartitionedJob
    revise: Revise
    pairs: PartitionedFrame = field(init=False)

    def block(self) -> None:
        self.workers.stage = "Finding candidates"
        self.pairs = candidates(self.workers, self.whole.stacked, self.whole.labelled)
        self.whole = with_rivals(self.workers, self.whole, self.pairs)

    def train(self) -> Model:
        self.workers.stage = "Learning"
        return learn(self.workers, self.whole, self.pairs)

    def score(self, model: Model) -> None:
        self.workers.stage = "Comparing pairs"
        self.pairs = score(self.workers, self.whole, self.pairs, model)

    def cluster(self, model: Model) -> tuple[PartitionedFrame, Model]:
        self.workers.stage = "Forming entities"
        return settle(self.workers, self.whole, self.pairs, model, self.revise), model


def run_partitioned(
    executor: Executor, pieces: Pieces, plan: Plan, options: Options, linking: bool, folder: Path, revise: Revise
) -> tuple[list[Tally], Model]:
    labels: Labels = options.labels
    executor.stage = "Preparing the columns"
    stacked = Stacked.of(executor, pieces, with_ids(plan), linking, labels.ids)
    executor.stage = "Counting values"
    answers, model = run_stages(
        _Partitioned(executor, PartitionedJob.of(executor, stacked, options, labels), revise),
        stacked.plan,
        options.model,
    )
    executor.stage = "Writing"
    tallies = write_pairs(executor, answers, folder) if linking else write_entities(executor, answers, pieces, folder)
    return tallies, model


def run_whole(
    executor: Executor, pieces: Pieces, keywords: dict[str, Any], linking: bool, folder: Path, revise: Revise
) -> tuple[list[Tally], Model]:
    """Tables that fit in one partition run on one worker as on one machine, so any plugin serves."""

    def run(part: int) -> tuple[list[Tally], Model]:
        inputs = [Input(table.name, table.read(slice(0, len(table)))) for table in pieces.folders]
        result = revise(Job.of(*inputs, linking=linking, **keywords).run())
        write_part(answer := result.pairs if linking else result.entities, folder, part)
        tally = Tally.of_pairs(answer) if linking else Tally.of_entities(answer, result.members["cluster"].n_unique())
        return [tally], result.model

    executor.stage = "Working in one partition"
    return executor.map(run, [0])[0]
