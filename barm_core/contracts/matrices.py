"""The four matrices of the BARM paper. Stages know one another only through these."""

import operator
from collections.abc import Callable
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from attrs import Factory, evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from ..basics.arrays import Floats, Mask, Rows, Scores
from ..basics.errors import BarmError, ContractError
from ..basics.parallel import in_chunks
from ..basics.storage import Location, load_archive, save_archive
from .limits import check_listing
from .plan import Prior
from .table import Table

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def _rows(numbers: ArrayLike) -> Rows:
    return np.ascontiguousarray(numbers, np.int32)


def _by_column(values: ArrayLike) -> Scores:
    return np.asfortranarray(values, np.float32)


def ordered_pairs(one: Rows, other: Rows, sides: tuple[slice, slice]) -> tuple[Rows, Rows, Mask]:
    """Each pair's lower and higher row, and whether it is a pair at all: two rows, which in a link lie across it."""
    low, high = np.minimum(one, other), np.maximum(one, other)
    return low, high, (low < high) & (low < sides[0].stop) & (high >= sides[1].start)


@frozen(eq=False, slots=False)
class PositioningMatrix:
    """P: the two row numbers of each compared pair."""

    table: Table = field(repr=False)
    left: Rows = field(converter=_rows)
    right: Rows = field(converter=_rows)

    def __attrs_post_init__(self) -> None:
        if self.left.ndim != 1 or self.left.shape != self.right.shape:
            raise ContractError("pairs need as many left rows as right rows")
        if len(self) and not all(rows.min() >= 0 and rows.max() < len(self.table) for rows in (self.left, self.right)):
            raise ContractError(f"a pair names a row outside the table's {len(self.table)}")

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: Any) -> "PositioningMatrix":
        if isinstance(chosen, np.ndarray) and chosen.dtype == bool and chosen.shape == self.left.shape:
            chosen = np.flatnonzero(chosen)  # once for both sides, and several times as fast as a mask
        return PositioningMatrix(self.table, self.left[chosen], self.right[chosen])

    @property
    def keys(self) -> NDArray[np.int64]:
        """One number per pair, which sorts as (left, right) does."""
        keys = self.left.astype(np.int64)
        keys <<= 32  # in place, since a large blocker's pairs run to gigabytes
        keys |= self.right
        return keys

    @property
    def sparse(self) -> "csr_array[np.bool_]":
        """The pairs as a Boolean matrix, left by right. Deduplication fills the upper triangle."""
        from scipy.sparse import csr_array

        left, right = self.table.sides
        places = self.left, self.right - right.start
        return csr_array((np.ones(len(self), bool), places), shape=(left.stop, right.stop - right.start))

    def passes(self, test: Callable[[Rows, Rows], Mask]) -> Mask:
        """A test of left and right rows, which threads apply to a chunk at a time."""
        return np.concatenate(in_chunks(lambda part: test(self.left[part], self.right[part]), len(self)))

    def passing(self, test: Callable[[Rows, Rows], Mask]) -> tuple[Rows, Rows]:
        """The left and right rows of the pairs that pass a test."""
        kept = self[self.passes(test)]
        return kept.left, kept.right

    def within(self, groups: Rows) -> Mask:
        """Which pairs lie within one group, given each row's."""
        return self.passes(lambda left, right: np.equal(groups.take(left), groups.take(right)))

    def renumbered(self) -> tuple[Rows, Rows, Rows]:
        """The rows that these pairs name, in order, and the places among those of each left and each right row."""
        is_named, places = np.zeros(len(self.table), bool), np.empty(len(self.table), np.int32)
        is_named[self.left] = is_named[self.right] = True
        rows = _rows(np.flatnonzero(is_named))
        places[rows] = np.arange(len(rows))
        return rows, places.take(self.left), places.take(self.right)

    def with_copies(self) -> "PositioningMatrix":
        """In deduplication, these pairs and also each row that stands for identical records against itself."""
        copied = np.flatnonzero((self.table.counts > 1) & (not self.table.linking))
        return PositioningMatrix(self.table, np.append(self.left, copied), np.append(self.right, copied))

    def by_id(self, **columns: ArrayLike) -> pl.DataFrame:
        """The pairs of input rows that these stand for, in input order, with any columns given per pair."""
        members, counts = self.table.members.with_row_index("member"), self.table.counts.astype(np.int64)
        check_listing(int(counts[self.left] @ counts[self.right]), len(members) + len(self))
        pairs = pl.DataFrame({"left_row": self.left, "right_row": self.right, **columns})
        for side in ("left", "right"):
            pairs = pairs.join(members.select(pl.all().name.prefix(f"{side}_")), on=f"{side}_row")
        once = (pl.col("left_row") != pl.col("right_row")) | (pl.col("left_member") < pl.col("right_member"))
        # The order of a table's own rows means nothing to a user, so the earlier input row goes on the left.
        in_order = pl.col("left_member") < pl.col("right_member")
        ends = [
            pl.when(in_order).then(f"{side}_{name}").otherwise(f"{other}_{name}")
            for side, other in (("left", "right"), ("right", "left"))
            for name in members.columns
        ]
        return pairs.filter(once).with_columns(ends).sort("left_member", "right_member")


@frozen(eq=False, slots=False)
class BlockingMatrix(PositioningMatrix):
    """B: the pairs worth comparing, each once and in order. `a | b` is the composite blocker (Eq. 1)."""

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        left, right = self.table.sides
        rises, level = self.left[1:] > self.left[:-1], self.left[1:] == self.left[:-1]
        in_order = np.all(rises | (level & (self.right[1:] > self.right[:-1])))
        if not in_order or np.any((self.left >= self.right) | (self.left >= left.stop) | (self.right < right.start)):
            raise ContractError("a blocking matrix holds each pair once and in order; build it with `from_pairs`")

    @classmethod
    def from_pairs(cls, table: Table, one: ArrayLike, other: ArrayLike) -> Self:
        """Takes pairs in any order, with repeats. Drops a row against itself and, in linking, against its own side."""
        given, sides = PositioningMatrix(table, one, other), table.sides
        keys = np.empty(len(given), np.int64)

        def fill(part: slice) -> None:
            low, high, wanted = ordered_pairs(given.left[part], given.right[part], sides)
            keys[part] = np.where(wanted, PositioningMatrix(table, low, high).keys, -1)

        in_chunks(fill, len(keys))
        keys.sort()
        is_new = keys >= 0
        is_new[1:] &= keys[1:] != keys[:-1]
        keys = keys[is_new]
        return cls(table, np.right_shift(keys, 32, out=np.empty(len(keys), np.int32), casting="unsafe"), keys)

    @classmethod
    def checked(cls, given: object, table: Table) -> Self:
        if not isinstance(given, cls) or given.table is not table:
            raise ContractError("a blocker must return a BlockingMatrix of the table that it was given")
        return given

    def __or__(self, other: Self) -> Self:
        if other.table is not self.table:
            raise ContractError("only blocking matrices of one table can be combined")
        larger, smaller = sorted([self, other], key=len, reverse=True)
        return larger.adding(new)[0] if len(smaller) and len(new := smaller - larger) else larger

    def union(self, *others: Self) -> Self:
        """`self | a | b`."""
        return reduce(operator.or_, others, self)

    def adding(self, new: Self) -> tuple[Self, NDArray[np.intp]]:
        """With pairs that it lacks, and the places before which they went, as `np.insert` takes them."""
        places = self._places(new)
        left, right = np.insert(self.left, places, new.left), np.insert(self.right, places, new.right)
        return type(self)(self.table, left, right), places

    def __sub__(self, other: Self) -> Self:
        fresh = other.find(self) < 0
        return type(self)(self.table, self.left[fresh], self.right[fresh])

    def find(self, pairs: PositioningMatrix) -> NDArray[np.intp]:
        """Where each of the pairs stands in this matrix, or -1."""
        if not len(self):
            return np.full(len(pairs), -1)
        places = self._places(pairs)
        left, right = self.left.take(places, mode="clip"), self.right.take(places, mode="clip")
        return np.where((left == pairs.left) & (right == pairs.right), places, -1)

    def _places(self, pairs: PositioningMatrix) -> NDArray[np.intp]:
        """`searchsorted` by `keys`, which are made a stretch at a time: all would double a large matrix."""

        def search(part: slice) -> NDArray[np.intp]:
            asked = pairs[part]
            lowest, highest = asked.left.min(initial=len(self.table)), asked.left.max(initial=0)
            start, stop = self.left.searchsorted(lowest), self.left.searchsorted(highest, "right")
            return self[start:stop].keys.searchsorted(asked.keys) + int(start)

        return np.concatenate(in_chunks(search, len(pairs)))

    def save(self, path: Location) -> None:
        """Store the pairs by id, so that they outlive a change of row order or of plan."""
        members, pairs = self.table.members, self.with_copies().by_id()
        content = {"ids": members["id"].to_list(), "sources": members["source"].to_numpy()}
        content |= {side: pairs[f"{side}_member"].to_numpy() for side in ("left", "right")}
        save_archive(path, "blocking matrix", {"fingerprint": self.table.fingerprint, **content})

    @classmethod
    def load(cls, path: Location, table: Table) -> Self:
        saved = load_archive(path, "blocking matrix")
        if saved["fingerprint"] != table.fingerprint:
            raise BarmError(f"{path} was made for tables with other records or ids; block these tables again")
        members = pl.DataFrame({"source": saved["sources"], "id": pl.Series(saved["ids"], dtype=pl.String)})
        rows = members.join(table.members, on=["source", "id"], maintain_order="left")["row"].to_numpy()
        return cls.from_pairs(table, rows[saved["left"]], rows[saved["right"]])


@frozen
class Column:
    """What a column of M is. Higher always means more alike, between `bounds`."""

    measure: str
    attributes: tuple[str, ...]
    kind: str = "text"
    prior: Prior = field(factory=Prior)
    bounds: tuple[float, float] = (0.0, 1.0)
    variant: str = ""

    @property
    def name(self) -> str:
        return f"{' + '.join(self.attributes)}: {self.measure}" + (f" ({self.variant})" if self.variant else "")

    def checked(self, scores: ArrayLike, pairs: int) -> Scores:
        scores, (low, high) = np.asarray(scores, np.float32), self.bounds
        if scores.shape != (pairs,):
            raise ContractError(f"{self.name} has shape {scores.shape} for {pairs} pairs")
        if np.fmin.reduce(scores, initial=low) < low or np.fmax.reduce(scores, initial=high) > high:
            raise ContractError(f"{self.name} has scores outside {low:g} to {high:g}")
        return scores

    def evidence(self, scores: Scores) -> tuple[Scores, Scores]:
        """How far each score agrees and conflicts: 0 at neutral and when missing, 1 at the bound."""
        above, below = (abs(bound - self.prior.neutral) for bound in reversed(self.bounds))
        offset = scores - np.float32(self.prior.neutral)
        agreement = np.fmax(offset, 0) / np.float32(above if 0 < above < np.inf else 1)
        return agreement, np.fmax(-offset, 0) / np.float32(below if 0 < below < np.inf else 1)


@frozen(eq=False)
class MatchingMatrix:
    """M: a row of scores for each pair of P. NaN means missing, which is no evidence either way."""

    values: Scores = field(converter=_by_column)
    columns: tuple[Column, ...]
    positions: PositioningMatrix
    base_log_odds: float = 0.0

    def __attrs_post_init__(self) -> None:
        if self.values.shape != (len(self.positions), len(self.columns)):
            raise ContractError("a matching matrix needs a row per pair and a description per column")
        for column, scores in zip(self.columns, self.values.T, strict=True):
            column.checked(scores, len(self))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Any) -> Self:
        return evolve(self, values=self.values.T[:, chosen].T, positions=self.positions[chosen])

    def with_priors(self) -> Self:
        """Without the columns whose meaning only labels can tell."""
        kept = [place for place, column in enumerate(self.columns) if column.prior != Prior(0, 0, 0)]
        if len(kept) == len(self.columns):
            return self
        return evolve(self, values=self.values[:, kept], columns=tuple(self.columns[place] for place in kept))

    def prior_log_odds(self) -> Floats:
        """What the columns' priors alone say of each pair."""
        return self._prior_log_odds.copy()

    @cached_property
    def _prior_log_odds(self) -> Floats:
        total = np.full(len(self), float(self.base_log_odds))
        for column, scores in zip(self.columns, self.values.T, strict=True):
            agreement, conflict = column.evidence(scores)
            total += column.prior.agreement * agreement - column.prior.conflict * conflict
        return total


@frozen(eq=False, slots=False)
class ResolutionMatrix:
    """R: each compared pair's score, and each row's entity, named by its first row. Rows of one entity match.

    `pairwise` is the model's probability for each pair alone. `scores` also allows for the records' other candidates.
    """

    compared: BlockingMatrix
    scores: Floats
    entities: Rows = field(converter=_rows)
    pairwise: Floats = Factory(lambda self: self.scores, takes_self=True)

    def __attrs_post_init__(self) -> None:
        if self.scores.shape != (len(self.compared),):
            raise ContractError("a resolution matrix needs a score per compared pair")
        rows = np.arange(len(self.compared.table), dtype=np.int32)
        if self.entities.shape != rows.shape or np.any((self.entities < 0) | (self.entities > rows)):
            raise ContractError("each row needs an entity, named by the entity's first row")
        if np.any(self.entities.take(self.entities) != self.entities):
            raise ContractError("the row that names an entity must belong to it")

    @cached_property
    def matched(self) -> Mask:
        """Which of the compared pairs lie within one entity."""
        return self.compared.within(self.entities)

    @cached_property
    def matches(self) -> BlockingMatrix:
        """Every pair within an entity, compared or not."""
        table = self.compared.table
        sizes = [np.bincount(self.entities[side], minlength=len(table)) for side in table.sides]
        check_listing(int(sizes[0] @ sizes[1]), len(table))
        rows = pl.DataFrame({"entity": self.entities}).with_row_index("row")
        pairs = rows[table.sides[0]].join(rows[table.sides[1]], on="entity")
        return BlockingMatrix.from_pairs(table, pairs["row"], pairs["row_right"])

    @property
    def sparse(self) -> "csr_array[np.bool_]":
        return self.matches.sparse
