"""Map, shuffle and join on a Dask cluster. Each task is a function of its partition's number, and can be rerun."""

import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import polars as pl
from attrs import define, field
from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError
from numpy.typing import ArrayLike, NDArray

from barm_core import BarmError, progress

from .partitioned_frame import PartitionedFrame, send
from .workers import Requirements

PATIENCE = 30  # seconds to wait while there is no worker
_LOST = "the scheduler was lost or cancelled the run; see its log, and run again"

Outcome = TypeVar("Outcome")
Parts = Callable[[int], pl.DataFrame]
Noting = Callable[[int], tuple[pl.DataFrame, ArrayLike, Outcome]]
Partitioner = Callable[[pl.Series], NDArray[Any]]


@define
class Executor:
    """A task must not refer to this object, which stays in the client."""

    client: Client
    scratch: Path
    needs: Requirements = field(factory=Requirements)
    parts: int = 1
    stage: str = ""
    shuffled: int = 0  # bytes

    def require(self, needs: Requirements) -> None:
        """Check every worker now, and from now on any that joins."""
        self.needs = needs
        self._check_pythons()
        for complaint in self.client.run(needs.checker(), on_error="ignore").values():
            if complaint:
                raise BarmError(complaint)

    def map(self, work: Callable[[Any], Outcome], items: Sequence[Any]) -> list[Outcome]:
        """`work` applied to each item on some worker. The outcomes come to the client, so they must be small."""
        pickled = self.client.submit(bytes, cloudpickle.dumps(work), pure=False)  # so that it reaches each worker once
        tasks = self.client.map(self.needs.runner(), items, [pickled] * len(items), pure=False)
        try:
            for done, task in enumerate(self._as_completed(tasks), 1):
                if task.status != "finished":
                    task.result()
                progress(self.stage, done, len(tasks))
            return [_unless_complaint(*answer) for answer in self.client.gather(tasks)]
        except KilledWorker as error:
            self._check_pythons()  # of a worker that joined late, and has been restarted
            raise BarmError(
                f"{error.allowed_failures + 1} workers died on one task ({self.stage.lower()}), the last at "
                f"{error.last_worker.address}; if they ran out of memory, give them more or lower --partition-rows"
            ) from error
        except FutureCancelledError as error:
            raise BarmError(_LOST) from error
        finally:
            self.client.cancel(tasks)

    def gather(self, work: Callable[[int], Outcome]) -> list[Outcome]:
        """What `work` says of each part."""
        return self.map(work, range(self.parts))

    def persist(self, work: Parts) -> PartitionedFrame:
        """Store the frame that `work` makes of each part."""
        return self._write_parts(lambda part: (work(part), part, None), shuffled=False)[0]

    def shuffle(self, work: Callable[[int], tuple[pl.DataFrame, ArrayLike]]) -> PartitionedFrame:
        """`work` makes a frame of each part, and says which part each row goes to."""
        return self.shuffle_noting(lambda part: (*work(part), None))[0]

    def shuffle_noting(self, work: Noting[Outcome]) -> tuple[PartitionedFrame, list[Outcome]]:
        """As `shuffle`, where `work` also has something small to tell the client."""
        return self._write_parts(work, shuffled=True)

    def group(self, work: Parts, by: str, home: Partitioner | None = None) -> PartitionedFrame:
        """Bring together the rows that agree in a column: at that value's `home`, or else wherever it hashes to."""
        where = home or by_hash(self.parts)
        return self.shuffle(lambda part: (frame := work(part), where(frame[by])))

    def look_up(self, wanted: Callable[[int], pl.Series], known: Parts, by: str, home: Partitioner) -> PartitionedFrame:
        """For each part, the `known` rows that have a `wanted` value in the column `by`, once each and in order."""

        def ask(part: int) -> pl.DataFrame:
            return wanted(part).sort().unique(maintain_order=True).to_frame(by).with_columns(requester=part)

        def answer(part: int) -> tuple[pl.DataFrame, pl.Series]:
            found = asked.read(part).join(known(part), on=by, maintain_order="left")
            return found.drop("requester"), found["requester"]

        asked = self.group(ask, by, home)
        return self.shuffle(answer)

    def new_folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        shutil.copymode(self.scratch, folder)
        return folder

    def _as_completed(self, tasks: Sequence["Future[Any]"]) -> Iterator["Future[Any]"]:
        """Dask's own would wait for ever once the last worker is gone."""
        ended: SimpleQueue[Future[Any]] = SimpleQueue()
        for task in tasks:
            task.add_done_callback(ended.put)
        for _ in tasks:
            while True:
                try:
                    yield ended.get(timeout=1)
                    break
                except Empty:
                    await_worker(self.client, f"has lost its last worker ({self.stage.lower()}); see their logs, then")

    def _check_pythons(self) -> None:
        """Code travels as bytecode, which crashes any other Python. So Dask is asked, and none is sent."""
        versions: Any = self.client.get_versions()
        ours = f"{sys.version_info.major}.{sys.version_info.minor}"
        places = {"the scheduler": versions["scheduler"]}
        places |= {f"the worker at {address}": found for address, found in versions["workers"].items()}
        for place, found in places.items():
            if not (theirs := found["packages"]["python"]).startswith(f"{ours}."):
                theirs = ".".join(theirs.split(".")[:2])
                raise BarmError(f"{place} runs Python {theirs}; start it with Python {ours}, as on this machine")

    def _write_parts(self, work: Noting[Outcome], shuffled: bool) -> tuple[PartitionedFrame, list[Outcome]]:
        def write(part: int) -> tuple[Outcome, list[str], NDArray[np.int64], int]:
            frame, to, note = work(part)
            return note, frame.columns, *send(folder, part, parts, frame, to)

        folder, parts = self.new_folder(), self.parts
        notes, columns, sizes, written = zip(*self.gather(write), strict=True)
        self.shuffled += sum(written) if shuffled else 0
        stored = PartitionedFrame(folder, np.sum(sizes, axis=0), columns[0], shuffled)
        weakref.finalize(stored, shutil.rmtree, folder, ignore_errors=True)
        return stored, list(notes)


def await_worker(client: Client, complaint: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError as error:
        raise BarmError(f"the scheduler {complaint} start some with `dask worker ADDRESS`") from error
    except OSError as error:
        raise BarmError(_LOST) from error


def by_hash(parts: int) -> Partitioner:
    return lambda values: (values.hash(seed=0) % parts).to_numpy()


def by_range(starts: ArrayLike) -> Partitioner:
    """For numbers that ascend from part to part."""
    return lambda numbers: np.searchsorted(starts, numbers.to_numpy(), side="right") - 1


def _unless_complaint(complaint: str | None, outcome: Outcome) -> Outcome:
    if complaint:
        raise BarmError(complaint)
    return outcome
