"""What `--memory` leaves room for: how many threads may work at once, or a refusal."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager

from attrs import evolve, frozen

from ..basics.errors import BarmError
from ..basics.parallel import thread_count, threads_up_to
from ..contracts.plan import Plan
from ..io.inputs import Input
from ..plugins import registry


@frozen(kw_only=True)
class Budget:
    """A plugin's estimate of a run's memory, in bytes. `fixed` includes as many as `threads` threads."""

    fixed: float = 0
    per_pair: float = 0
    per_thread: float = 1
    threads: int = 1
    expected_pairs: int = 0
    limit: int | None = None

    def needed(self, pairs: int = 0) -> float:
        return self.fixed + self.per_pair * max(pairs, self.expected_pairs)

    def check(self, pairs: int = 0) -> None:
        if self.limit is not None and self.needed(pairs) > self.limit:
            raise BarmError(
                f"this run needs about {memory_size(self.needed(pairs))} of memory, more than --memory allows; "
                "allow that much, --ignore long columns, or share the work among machines with --scheduler"
            )

    def kept(self) -> AbstractContextManager[None]:
        """Work inside this has as many threads as fit."""
        self.check()
        spare = None if self.limit is None else int((self.limit - self.needed()) // self.per_thread)
        return threads_up_to(thread_count() if spare is None else self.threads + spare)


def budget_for(limit: int | None, inputs: Sequence[Input], plan: Plan, linking: bool) -> Budget:
    if limit is None:
        return Budget()
    otherwise = "no plugin can tell how much memory this run takes; leave out --memory"
    estimate: Budget = registry.answer("barm_budget", otherwise, inputs=inputs, plan=plan, linking=linking)
    return evolve(estimate, limit=limit)


def memory_size(size: float) -> str:
    """Rounded up, so that it serves as a value for `--memory`."""
    megabytes = size / 2**20
    return f"{math.ceil(megabytes / 10) * 10}MB" if megabytes < 1000 else f"{math.ceil(size / 2**30 * 10) / 10}GB"
