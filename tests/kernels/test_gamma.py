import numpy as np
import pytest
from scipy import stats

from ccgctx.words.published._gamma import draw_rows

WORDS = 20_000


def draw(key, words, base, slope=0.0, seen=()):
    """Every word has frequency 2, and has been seen in the columns `seen`."""
    return draw_rows(
        key,
        np.array(words, dtype=np.int32),
        np.full(WORDS, 2, dtype=np.float32),
        np.array(base, dtype=np.float32),
        np.full(len(base), slope, dtype=np.float32),
        np.arange(WORDS + 1) * len(seen),
        np.array(seen * WORDS, dtype=np.int32),
    )


def test_each_column_is_gamma_with_its_shape():
    base = np.array([0.08, 0.3, 1, 2.5, 40, 10_000, *np.linspace(0.5, 5, 14)])
    rows = draw(1, range(WORDS), base, slope=0.01, seen=(1, 1, 2))
    shapes = base + 0.02 + np.bincount([1, 1, 2], minlength=len(base))
    for column, shape in enumerate(shapes):
        assert stats.kstest(rows[:, column], stats.gamma(shape).cdf).pvalue > 1e-4


def test_draws_are_independent_across_columns_words_and_keys():
    first, second = (draw(key, range(WORDS), [1] * 20) for key in (1, 2))
    variables = np.column_stack([first[1:], first[:-1], second[1:], second[:-1]])
    correlations = np.corrcoef(variables.T) - np.eye(80)
    assert np.abs(correlations).max() < 5 / np.sqrt(WORDS)


def test_a_row_depends_only_on_the_key_and_the_word():
    assert np.array_equal(draw(7, [5, 3], [1] * 40), draw(7, range(6), [1] * 40)[[5, 3]])


@pytest.mark.parametrize("shape", [1e-30, 1e-10, 1e-3])
def test_tiny_shapes_give_tiny_numbers_and_no_nan(shape):
    rows = draw(3, range(WORDS), [shape])
    assert (rows >= 0).all()
    assert np.mean(rows > 1e-30) == pytest.approx(stats.gamma(shape).sf(1e-30), abs=0.01)
