import numpy as np
import pytest
from scipy import stats

from ccgctx._util._gamma import draw_gammas

ROWS = 20_000


def draw(key, shapes):
    """A row of draws for each of `ROWS`."""
    rows = np.tile(np.array(shapes, dtype=np.float32), (ROWS, 1))
    draw_gammas(key, rows.ravel())
    return rows


def test_each_column_is_gamma_with_its_shape():
    shapes = [0.08, 0.3, 1, 2.5, 40, 10_000, 200_000, 1e8, *np.linspace(0.5, 5, 14)]
    rows = draw(1, shapes)
    for column, shape in enumerate(shapes):
        assert stats.kstest(rows[:, column], stats.gamma(shape).cdf).pvalue > 1e-4


def test_draws_are_independent_across_columns_rows_and_keys():
    first, second = (draw(key, [1] * 20) for key in (1, 2))
    variables = np.column_stack([first[1:], first[:-1], second[1:], second[:-1]])
    correlations = np.corrcoef(variables.T) - np.eye(80)
    assert np.abs(correlations).max() < 5 / np.sqrt(ROWS)


def test_the_key_decides_the_draws():
    assert np.array_equal(draw(7, [1, 3]), draw(7, [1, 3]))


@pytest.mark.parametrize("shape", [1e-30, 1e-10, 1e-3])
def test_tiny_shapes_give_tiny_numbers_and_no_nan(shape):
    rows = draw(3, [shape])
    assert (rows >= 0).all()
    assert np.mean(rows > 1e-30) == pytest.approx(stats.gamma(shape).sf(1e-30), abs=0.01)
