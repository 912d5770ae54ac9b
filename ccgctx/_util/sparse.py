"""Compressed sparse rows. Parsing starts faster than scipy imports, so it has this instead."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ccgctx._util import _sparse
from ccgctx._util.archive import require

Integers = NDArray[np.integer[Any]]


def offsets(sizes: Sequence[int] | Integers | NDArray[np.bool_]) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def locate(start: NDArray[np.int64], runs: Integers) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The offsets and elements of some of the runs that `start` marks. Run -1 is empty."""
    return _sparse.locate(start, np.ascontiguousarray(runs, dtype=np.int64))


@dataclass(frozen=True)
class Rows:
    start: NDArray[np.int64]
    column: NDArray[np.int32]
    value: NDArray[np.float32]

    @classmethod
    def tally(cls, rows: ArrayLike, columns: ArrayLike, values: ArrayLike, height: int) -> Rows:
        """From entries in any order; repeated ones are summed."""
        row, column = (np.ascontiguousarray(each, dtype=np.int32) for each in (rows, columns))
        value = np.asarray(values, dtype=np.float64)
        return cls(*_sparse.tally(row, column, np.broadcast_to(value, row.shape), height))

    @classmethod
    def count_pairs(cls, rows: Integers, columns: Integers, height: int) -> Rows:
        """`tally` with values of 1, but faster. A pair with a negative column is left out."""
        row, column = (np.ascontiguousarray(each, dtype=np.int32) for each in (rows, columns))
        return cls(*_sparse.tally(*_sparse.count_roughly(row, column), height))

    @classmethod
    def sum(cls, parts: Sequence[Rows]) -> Rows:
        """Of tables of one height."""
        entries = zip(*((part.row, part.column, part.value) for part in parts), strict=True)
        rows, columns, values = map(np.concatenate, entries)
        return cls.tally(rows, columns, values, len(parts[0]))

    @classmethod
    def of_dense(cls, table: NDArray[np.float32], kept: NDArray[np.bool_]) -> Rows:
        entries, (height, width) = np.flatnonzero(kept), kept.shape
        start = entries.searchsorted(width * np.arange(height + 1))
        return cls(start, (entries % max(width, 1)).astype(np.int32), table.take(entries))

    @classmethod
    def of_columns(cls, columns: Integers) -> Rows:
        """A single 1 in each row."""
        size = len(columns)
        return cls(np.arange(size + 1), columns.astype(np.int32), np.ones(size, np.float32))

    @classmethod
    def stack(cls, parts: Sequence[Rows]) -> Rows:
        if not parts:
            return cls.tally([], [], [], 0)
        return cls(
            offsets(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.column for part in parts]),
            np.concatenate([part.value for part in parts]),
        )

    def check(self, height: int, width: int, low: float = 0) -> None:
        """Raise `ValueError` unless these are well-formed rows of values from `low` up."""
        require(self.start, np.int64, (height + 1,), 0, len(self.column))
        require(self.sizes, np.int64, (height,), 0, width)
        require(self.column, np.int32, (self.sizes.sum(),), 0, width - 1)
        require(self.value, np.float32, self.column.shape, low, 1e38)

    def __len__(self) -> int:
        return len(self.start) - 1

    @property
    def sizes(self) -> NDArray[np.int64]:
        return self.start[1:] - self.start[:-1]

    @property
    def row(self) -> NDArray[np.intp]:
        """The row of each entry."""
        return np.arange(len(self)).repeat(self.sizes)

    def sums(self) -> NDArray[np.float64]:
        sums, sizes = np.zeros(len(self)), self.sizes
        sums[sizes > 0] = np.add.reduceat(self.value, self.start[:-1][sizes > 0], dtype=np.float64)
        return sums

    def row_maxima(self) -> NDArray[np.float32]:
        """For each entry, the largest value in its row. No row may be empty."""
        return np.repeat(np.maximum.reduceat(self.value, self.start[:-1]), self.sizes)

    def with_values(self, values: ArrayLike) -> Rows:
        return Rows(self.start, self.column, np.asarray(values, dtype=np.float32))

    def normalised(self) -> Rows:
        return self.with_values(self.value / np.repeat(self.sums().astype(np.float32), self.sizes))

    def where(self, kept: NDArray[np.bool_]) -> Rows:
        entries = np.flatnonzero(kept)  # taking by number is much faster than by mask
        start = entries.searchsorted(self.start)
        return Rows(start, self.column.take(entries), self.value.take(entries))

    def beside(self, other: Rows, first_column: int) -> Rows:
        """Each row followed by the same row of `other`, whose columns start at `first_column`."""
        both = Rows.stack([self, Rows(other.start, other.column + first_column, other.value)])
        pairs = both.take(np.arange(2 * len(self)).reshape(2, -1).T.ravel())
        return Rows(pairs.start[::2].copy(), pairs.column, pairs.value)

    def find(self, rows: Integers, columns: NDArray[np.int32]) -> NDArray[np.int64]:
        """The entry at each (row, column), or -1 where there is none."""
        return _sparse.find_entries(
            rows.astype(np.int32, copy=False), columns, self.start, self.column
        )

    def count(
        self, rows: Integers, columns: NDArray[np.int32], weights: NDArray[np.float32] | None = None
    ) -> NDArray[np.float64]:
        """How often each entry is among these (row, column) pairs."""
        counts = np.bincount(self.find(rows, columns) + 1, weights, len(self.column) + 1)
        return counts[1:].astype(np.float64)

    def take(self, rows: Integers) -> Rows:
        start, entries = locate(self.start, rows)
        return Rows(start, self.column.take(entries), self.value.take(entries))

    def section(self, rows: slice) -> Rows:
        start = self.start[rows.start : rows.stop + 1]
        entries = slice(start[0], start[-1])
        return Rows(start - start[0], self.column[entries], self.value[entries])

    def dense(self, width: int) -> NDArray[np.float32]:
        table = np.zeros((len(self), width), dtype=np.float32)
        table[self.row, self.column] = self.value
        return table
