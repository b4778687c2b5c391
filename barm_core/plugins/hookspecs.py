"""Questions that many plugins answer at once. A `barm.hooks` entry point names a light module of answers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    import click
    import numpy as np
    import polars as pl
    from numpy.typing import NDArray

    from ..contracts.matrices import BlockingMatrix, PositioningMatrix
    from ..contracts.plan import Attribute, Comparison, Plan, Step
    from ..contracts.statistics import Statistics
    from ..flow.budget import Budget
    from ..flow.options import Options
    from ..io.inputs import Input
    from ..io.labels import Labels
    from ..job import Job
    from ..results.result import Result

hookspec = pluggy.HookspecMarker("barm")
hookimpl = pluggy.HookimplMarker("barm")


@hookspec(firstresult=True)
def barm_source_for(location: str) -> str | None:
    """Name the source plugin that should read a file whose ending does not tell, or pass with None."""


@hookspec(firstresult=True)
def barm_plan(inputs: Sequence[Input], options: Options, linking: bool) -> Plan | None:
    """Write a plan for these tables, heeding the options `id`, `ignore` and `match`."""


@hookspec(firstresult=True)
def barm_sample(given: Input, id: str | None, ignore: Sequence[str], rows: int) -> NDArray[np.intp] | None:
    """The places of that many rows of a piece of a table: those that the planner would look at first."""


@hookspec(firstresult=True)
def barm_column_kind(header: str, sample: pl.Series) -> str | None:
    """Name a column's kind from its header and a sample of its values, or pass with None."""


@hookspec(firstresult=True)
def barm_standardise(
    kind: str, values: pl.Series, counts: NDArray[np.int64] | None, statistics: Statistics | None
) -> pl.Series | None:
    """Rewrite one source's values of this kind in their standard spelling, with placeholders as null.

    `counts` has each value's rows. They may be one partition's, so a choice for the whole column, such as the order
    of day and month, is counted through `statistics`. Both are None where the values stand for themselves.
    """


@hookspec
def barm_comparisons(attribute: Attribute) -> Sequence[Comparison] | None:
    """Propose comparisons for an attribute, in place of those that the planner would choose."""


@hookspec
def barm_kinds() -> Collection[str] | None:
    """List column kinds that a plan may name. One that `barm_comparisons` answers for needs no listing."""


@hookspec
def barm_presets() -> dict[str, Callable[[Plan], Plan]] | None:
    """Offer presets by name. Each turns the inferred plan into its own."""


@hookspec(firstresult=True)
def barm_wider_blocker(plan: Plan, candidates: BlockingMatrix, matches: BlockingMatrix) -> Step | None:
    """Name a blocker to add, if the plan's candidates lack too many of the labelled matches."""


@hookspec
def barm_before_reading(tables: Sequence[Any], options: Options) -> None:
    """Refuse tables that should not even be read, such as files too large for the option `memory`."""


@hookspec(firstresult=True)
def barm_budget(inputs: Sequence[Input], plan: Plan, linking: bool) -> Budget | None:
    """Estimate the memory that a run of this plan takes. It is asked only when the user sets a limit."""


@hookspec
def barm_progress(stage: str, done: int, total: int) -> None:
    """Watch a run. A total of 0 means that the stage's length is not known."""


@hookspec
def barm_command_options() -> Sequence[click.Option]:  # type: ignore[empty-body]
    """Add options to `link` and `dedupe`. One of the type `click.Path(writable=True)` is checked as an output."""


@hookspec(firstresult=True)
def barm_run_elsewhere(
    tables: Sequence[str], linking: bool, options: dict[str, Any], added: dict[str, Any]
) -> str | None:
    """Take a command's whole run over and return its summary, or pass with None. `added` has the plugins' options."""


@hookspec
def barm_before_run(job: Job, added: dict[str, Any]) -> None:
    """Check the plugins' options against a command's tables, before the long work."""


@hookspec(firstresult=True)
def barm_run(job: Job, added: dict[str, Any]) -> Result | None:
    """Run a command's job in place of `job.run()`, or pass with None."""


@hookspec
def barm_after_run(result: Result, added: dict[str, Any]) -> None:
    """Act on a command's result once it is written."""


@hookspec(firstresult=True)
def barm_review(result: Result) -> Any:
    """An object that serves a result's `explain`, `report`, `merged` and `_repr_html_`, by methods of those names."""


@hookspec(firstresult=True)
def barm_summary(result: Result) -> str | None:
    """Say in a few lines what a run did and found."""


@hookspec(firstresult=True)
def barm_flag_rows(result: Result) -> pl.Series | None:
    """For each row of the run's `Table`, why it deserves a look, or null. This is the column `review`."""


@hookspec(firstresult=True)
def barm_flag_matches(result: Result, pairs: PositioningMatrix, scores: NDArray[np.float64]) -> pl.Series | None:
    """For each of these matches, why it deserves a look, or null."""


@hookspec(firstresult=True)
def barm_show_progress() -> AbstractContextManager[None] | None:
    """A context in which a command's progress is shown."""


@hookspec(firstresult=True)
def barm_frames(library: str) -> Any:
    """An object with `to_polars` and `from_polars` for this library's frames, and a result's `pairs` and `entities`."""


@hookspec(firstresult=True)
def barm_estimator(estimator: Any) -> Any:
    """A record matcher made of this classifier in scikit-learn's style."""


@hookspec(firstresult=True)
def barm_judge(job: Job, pairs: Any) -> pl.DataFrame | None:
    """Serve `score`: these pairs, with a `score` and a `match` each."""


@hookspec(firstresult=True)
def barm_follow_labels(labels: Labels, inputs: Sequence[Input], plan: Plan, linking: bool) -> Labels | None:
    """Labels that hold fingerprints, with the row numbers that their records have now."""
