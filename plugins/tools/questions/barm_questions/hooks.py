"""Every run loads this, so the rest is imported only when it is needed."""

from collections.abc import Sequence

from barm_core import Input, Labels, Plan, hookimpl


@hookimpl
def barm_follow_labels(labels: Labels, inputs: Sequence[Input], plan: Plan, linking: bool) -> Labels:
    from .fingerprints import Fingerprints

    return Fingerprints(tuple(inputs), plan, linking).followed(labels)
