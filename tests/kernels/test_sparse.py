import numpy as np
import pytest

from ccgctx._util.sparse import Rows


@pytest.mark.parametrize("entries", [0, 1, 50, 30_000])
def test_tallies_and_counts_match_a_dense_table(entries):
    rng = np.random.default_rng(entries)
    rows, columns = rng.integers(90, size=entries), rng.integers(-1, 70, size=entries)
    values, kept = rng.random(entries) + 1, columns >= 0
    sums, counts = np.zeros((2, 100, 70))
    np.add.at(sums, (rows[kept], columns[kept]), values[kept])
    np.add.at(counts, (rows[kept], columns[kept]), 1)
    tallied = Rows.tally(rows[kept], columns[kept], values[kept], 100)
    for found, table in ((tallied, sums), (Rows.count_pairs(rows, columns, 100), counts)):
        assert np.array_equal((found.row, found.column), np.nonzero(table))
        assert found.value == pytest.approx(table[table > 0])


@pytest.mark.parametrize("entry", [(3, 0), (-1, 0), (0, -1)])
def test_an_entry_outside_the_table_is_refused(entry):
    with pytest.raises(IndexError):
        Rows.tally(entry[:1], entry[1:], 1, 3)


def test_taking_row_minus_one_gives_an_empty_row():
    taken = Rows.of_columns(np.array([4, 5, 6])).take(np.array([2, -1, 0]))
    assert (taken.start.tolist(), taken.column.tolist()) == ([0, 1, 1, 2], [6, 4])
