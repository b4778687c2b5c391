"""The user's rows exactly as they came, with their matches beside them."""

from typing import Any

import numpy as np
import polars as pl
from attrs import frozen

from barm_core import Input


@frozen(eq=False)
class Joined:
    """`found` has a line per line of the result: its `row`, and the `member` of the reference or null."""

    rows: Input
    reference: Input
    id: str | None
    found: pl.DataFrame
    top: int | None
    compared: list[str]

    @property
    def frame(self) -> pl.DataFrame:
        return self._own.hstack(self._beside) if self.rows.frame.width else self._beside

    def handed_back(self) -> Any:
        """In the rows' own library. A pandas frame keeps its index and its types."""
        if self.rows.original is None:
            return self.rows.hand_back(self.frame)
        own = self.rows.original.iloc[self.found["row"].to_numpy()]
        beside = self.rows.hand_back(self._beside).set_axis(own.index)
        return own.assign(**{name: column.array for name, column in beside.items()})

    @property
    def summary(self) -> str:
        best = self.found.filter(pl.col("rank").fill_null(1) == 1)
        matched = best.filter(
            pl.col("member").is_not_null(), ~pl.col("review").is_in(["near miss", "no match"]).fill_null(False)
        )
        doubtful = best.filter(pl.col("review") != "no match").height
        lines = [
            f"Compared: {'; '.join(self.compared) or 'nothing'}.",
            f"{matched.height:,} of the {best.height:,} rows of {self.rows.name} have a match in "
            f"{self.reference.name}, among {matched['member'].n_unique():,} of its records.",
            f"To review: {doubtful:,}. The review column says why." if doubtful else "To review: none.",
        ]
        if best.height and not matched.height:
            lines.append("If you expected matches, see the closest with --top 3, or pair the columns with --match A=B.")
        return "\n".join(lines)

    @property
    def _own(self) -> pl.DataFrame:
        return self.rows.frame[self.found["row"]] if self.top else self.rows.frame

    @property
    def _beside(self) -> pl.DataFrame:
        members, reference = self.found["member"], self.reference.frame
        ids = members.cast(pl.Int64) + 1 if self.id is None else self.reference.flat([self.id]).frame[self.id]
        columns = [("match_id", ids if self.id is None else ids.alias("").gather(members))]
        columns += [(name, self.found[name]) for name in ("score", "review", "rank")[: 3 if self.top else 2]]
        columns += [(f"match_{c.name}", c.alias("").gather(members)) for c in reference if c.name != self.id]
        taken, named = {header.lower() for header in self.rows.frame.columns}, {}
        for name, column in columns:
            while name.lower() in taken:  # spreadsheets and databases ignore case
                name = f"barm_{name}"
            taken.add(name.lower())
            named[name] = column
        return pl.DataFrame(named)


def for_each(rows: np.ndarray, listed: pl.DataFrame) -> pl.DataFrame:
    """The lines of each input row, given the row that stands for it in `listed`. One that has none gets a blank one."""
    inputs = pl.DataFrame({"stand_in": rows}).with_row_index("row")
    listed = listed.rename({"row": "stand_in"}).cast({"stand_in": inputs["stand_in"].dtype})
    return inputs.join(listed, on="stand_in", how="left", maintain_order="left_right").drop("stand_in")
