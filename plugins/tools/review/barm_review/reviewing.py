"""What a result can do once this plugin is installed."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from typing import Any

from attrs import frozen

import barm_core as barm

from .explaining import Explanation, explain
from .records import Records


@frozen(eq=False, slots=False)
class Review:
    """Serves `Result.explain`, `.report` and `.merged`, which describe them. Each imports only what it needs."""

    result: barm.Result

    def explain(self, one: object, other: object) -> Explanation:
        return explain(self.result, self._records, [self._records.find_pair(one, other)])[0]

    def explain_rows(self, one: int, other: int) -> Explanation:
        """By two rows of the result's table."""
        return explain(self.result, self._records, [(self._records.of_row(one), self._records.of_row(other))])[0]

    def report(self, path: str | PathLike[str]) -> None:
        from . import pages
        from .overview import Overview

        self.result.check_output(path)
        pages.save(pages.report(Overview(self.result, self._records)), path)

    def merged(self, rules: Mapping[str, str] | None, default: str, output: str | PathLike[str] | None) -> Any:
        from .merging import merge

        self.result.check_output(output)
        frame = merge(self.result, rules or {}, default)
        if output:
            barm.write(frame, output, **self.result.options.writing)
        return self.result.inputs[0].hand_back(frame)

    def _repr_html_(self) -> str:
        from . import pages
        from .overview import Overview

        return pages.in_notebook(pages.glance(Overview(self.result, self._records)))

    @cached_property
    def _records(self) -> Records:
        return Records(self.result)
