import numpy as np
import pytest

from ccgctx._util.packing import pack, to_8_bits, to_16_bits, unpack

NOISE = np.random.default_rng(0).standard_normal((50, 200)).astype(np.float32)


@pytest.mark.parametrize(
    "array",
    [
        NOISE,
        NOISE.T,
        NOISE.astype(np.float64),
        np.array([np.nan, -np.inf, 1], np.float32),
        np.zeros((3, 0), np.int32),
        np.zeros(3, np.float32),
        np.array(["", "é", "shape Aa"]),
        np.array([True, False]),
        *(np.array([low, high]) for low, high in [(-128, 127), (0, 128), (-129, 0), (-1, 2**62)]),
    ],
)
def test_any_array_comes_back_exactly(array):
    np.testing.assert_array_equal(unpack(*pack(array)), array, strict=True)


@pytest.mark.parametrize("largest", [1e-9, 1, 63.6, 64, 127, 127.1])
@pytest.mark.parametrize(("rounded", "bytes_each"), [(to_8_bits, 1), (to_16_bits, 2)])
def test_rounded_numbers_stay_close_and_take_less_room(rounded, bytes_each, largest):
    exact = NOISE * np.float32(largest / abs(NOISE).max())
    layout, data = pack(array := rounded(exact))
    assert abs(array - exact).max() <= largest / 127
    assert len(data) < bytes_each * array.size
    np.testing.assert_array_equal(unpack(layout, data), array, strict=True)
