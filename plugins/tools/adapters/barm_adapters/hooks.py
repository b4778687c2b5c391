"""Every run loads this, so the rest is imported only when it is needed."""

from typing import Any

from barm_core import hookimpl


@hookimpl
def barm_frames(library: str) -> Any:
    if library != "pandas":
        return None
    from . import pandas_frames

    return pandas_frames


@hookimpl
def barm_estimator(estimator: Any) -> Any:
    from .classifier import Classifier

    return Classifier(estimator)
