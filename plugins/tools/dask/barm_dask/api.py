"""The Python calls. Tables are folders of Parquet files, or single ones. Other keywords are as on one machine."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from distributed import Client

from barm_core import BarmError, Labels, Options, check_installed, check_outputs, write

from .executor import Executor, await_worker
from .flow import check_partitioned, run_partitioned, run_whole
from .folders import Folder, check_output, publish, scratch_beside
from .lasting import Lasting
from .outcome import Outcome
from .reading import Pieces, plan_from_sample
from .workers import Requirements

Location = str | os.PathLike[str]

MOST_ROWS = 2**31 - 1  # row numbers are int32
PARTITION_ROWS = 250_000
MOST_PARTITIONS = 1000  # unless more are asked for: each part writes a share for every other
_ONE_MACHINE_ONLY = "blocks", "save_model", "memory", "encoding", "sheet"


def link(
    left: Location,
    right: Location,
    *,
    output: Location,
    scheduler: str | Client,
    partition_rows: int | None = None,
    **options: Any,
) -> Outcome:
    """Write the matches between `left` and `right` to the folder `output`."""
    return _run([left, right], True, output, scheduler, partition_rows, options)


def dedupe(
    *tables: Location,
    output: Location,
    scheduler: str | Client,
    partition_rows: int | None = None,
    previous: Any = None,
    changes: Location | None = None,
    **options: Any,
) -> Outcome:
    """Write every row of the tables, with its entity, to the folder `output`."""
    if changes and previous is None:
        raise BarmError("changes are listed since an earlier result; give it as `previous`")
    if changes and any(Path(changes).resolve().is_relative_to(_path(folder)) for folder in (output, *tables)):
        raise BarmError(f"writing {changes} would change a table or the result; choose another place")
    check_outputs([changes], [previous] if isinstance(previous, str | os.PathLike) else [])
    return _run(tables, False, output, scheduler, partition_rows, options, previous, changes)


def refuse(options: Iterable[str]) -> None:
    for name in options:
        raise BarmError(f"--{name.replace('_', '-')} works only on one machine; leave out either it or --scheduler")


def _run(
    tables: Sequence[Location],
    linking: bool,
    output: Location,
    scheduler: str | Client,
    size: int | None,
    keywords: dict[str, Any],
    previous: Any = None,
    changes: Location | None = None,
) -> Outcome:
    if size is not None and size < 1:
        raise BarmError(f"a partition needs at least one row, not {size}; raise --partition-rows")
    refuse(name for name in _ONE_MACHINE_ONLY if keywords.get(name))
    keywords = _with_files_read({name: value for name, value in keywords.items() if name not in _ONE_MACHINE_ONLY})
    options, paths, final = Options(**keywords), _located(tables), _path(output)
    check_output(final, paths)
    with _connected(scheduler) as client, scratch_beside(final, paths) as scratch:
        executor = Executor(client, scratch, stage="Reading")
        executor.require(Requirements.to_plan([*paths, scratch]))
        folders = [Folder.survey(executor, *named) for named in zip(paths, _names(tables), strict=True)]
        if (records := sum(map(len, folders))) > MOST_ROWS:
            raise BarmError(f"{records:,} rows are more than the {MOST_ROWS:,} that a run can number; split them")
        size = size or max(PARTITION_ROWS, -(-records // MOST_PARTITIONS))
        pieces = Pieces.of(folders, size)
        executor.parts = len(pieces.rows)

        plan = plan_from_sample(executor, pieces, options, linking)
        check_installed(plan)
        if partitioned := records > size:
            check_partitioned(plan)
        executor.require(executor.needs.to_follow(plan))

        lasting = None if previous is None else Lasting.begin(previous, pieces, plan, scratch)
        draft, revise = executor.new_folder(), lasting.steadying if lasting else lambda result: result
        if partitioned:
            tallies, model = run_partitioned(executor, pieces, plan, options, linking, draft, revise)
        else:
            tallies, model = run_whole(executor, pieces, keywords, linking, draft, revise)
        if lasting:
            draft, numbering = lasting.renumber(executor, draft, model)
            if changes:
                write(numbering.changes, changes, **options.writing)
        publish(draft, final)
    return Outcome(
        plan=plan,
        linking=linking,
        records=records,
        found=sum(tally.found for tally in tallies),
        doubtful=sum(tally.doubtful for tally in tallies),
        partitions=len(tallies),
        shuffled=executor.shuffled,
        remarks=(numbering.summary,) if lasting else (),
    )


def _with_files_read(keywords: dict[str, Any]) -> dict[str, Any]:
    """A plan, a model, labels and synonyms need lie only where the client sees them."""
    options = Options(**keywords)
    labels = options.labels if isinstance(options.labels, Labels) else Labels.read(options.labels)
    return keywords | {"plan": options.plan, "model": options.model, "labels": labels, "synonyms": options.synonyms}


def _path(location: Location) -> Path:
    if not isinstance(location, str | os.PathLike) or "://" in os.fspath(location):
        raise BarmError("a cluster reads and writes only folders of Parquet files; give paths that all workers share")
    return Path(location).resolve()


def _located(tables: Sequence[Location]) -> list[Path]:
    if not tables:
        raise BarmError("a deduplication takes one table or more, not 0")
    for table in tables:
        if not _path(table).exists():
            raise BarmError(f"cannot open {table}: No such file or directory; check the path")
    return list(map(_path, tables))


def _names(tables: Sequence[Location]) -> list[str]:
    """Names that differ. The core falls back on the tables' places if even their paths do not."""
    names = [Path(table).name or _path(table).name for table in tables]
    return names if len(set(names)) == len(names) else [os.fspath(table) for table in tables]


@contextmanager
def _connected(scheduler: str | Client) -> Iterator[Client]:
    try:
        client = scheduler if isinstance(scheduler, Client) else Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BarmError(f"cannot reach a Dask scheduler at {scheduler}; check the address, and that it runs") from error
    try:
        await_worker(client, "has no workers;")
        yield client
    finally:
        if client is not scheduler:
            client.close()
