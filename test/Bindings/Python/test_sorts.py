from itertools import pairwise

import numpy as np
import pytest
from lanewise import argsort, sort, sort_pairs


def check(library, keys, order, **options):
    """All three sorts must follow `order`, positions along the last axis."""
    values = np.random.default_rng(0).random(keys.shape, np.float32)
    given = library.array(keys)
    expected = np.take_along_axis(keys, order, -1)
    np.testing.assert_array_equal(library.read(argsort(given, **options)), order, strict=True)
    np.testing.assert_array_equal(library.read(sort(given, stable=True, **options)), expected, strict=True)
    sorted_keys, sorted_values = sort_pairs(given, library.array(values), stable=True, **options)
    np.testing.assert_array_equal(library.read(sorted_keys), expected, strict=True)
    np.testing.assert_array_equal(library.read(sorted_values), np.take_along_axis(values, order, -1), strict=True)
    np.testing.assert_array_equal(library.read(given), keys)


def order_within(keys, segments):
    order = np.arange(len(keys))
    for begin, end in segments:
        order[begin:end] = begin + keys[begin:end].argsort(kind="stable")
    return order


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.uint64, np.float32, np.float64])
def test_whole_arrays_in_both_directions(library, dtype):
    for size in (0, 1, 777, 50_000):
        numbers = np.random.default_rng(size).integers(0, 600, size) - (0 if np.dtype(dtype).kind == "u" else 300)
        check(library, numbers.astype(dtype), numbers.argsort(kind="stable"))
        check(library, numbers.astype(dtype), (-numbers).argsort(kind="stable"), descending=True)


def test_a_range_of_bits(library):
    keys = np.random.default_rng(1).integers(0, 2**20, 500)
    check(library, keys, (keys >> 4 & 255).argsort(kind="stable"), begin_bit=4, end_bit=12)


@pytest.mark.parametrize("shape", [(7, 33), (2, 3, 5), (0, 4), (4, 0)])
def test_the_last_axis(library, shape):
    keys = np.random.default_rng(2).integers(0, 20, shape)
    check(library, keys, keys.argsort(kind="stable"))


def test_keys_outside_the_segments_stay(library):
    keys = np.random.default_rng(3).integers(0, 99, 3000).astype(np.float32)
    offsets = np.array([5, 5, 40, 41, 2500])
    for given in (offsets.tolist(), library.array(offsets), library.array(offsets.astype(np.int32))):
        check(library, keys, order_within(keys, pairwise(offsets)), offsets=given)
    check(library, keys, np.arange(3000), offsets=[7])
    ranges = library.array(np.array([900, 3], np.int32)), [2000, 60]
    check(library, keys, order_within(keys, [(900, 2000), (3, 60)]), ranges=ranges, check=False)


def test_the_first_keys_of_each_row(library):
    keys = np.random.default_rng(4).integers(0, 99, (4, 50))
    counts = np.array([50, 0, 1, 37])
    order = np.array([order_within(row, [(0, count)]) for row, count in zip(keys, counts, strict=True)])
    check(library, keys, order, counts=library.array(counts))


def test_narrow_indices_of_strided_keys(library):
    keys = np.random.default_rng(5).random(200)
    order = library.read(argsort(library.array(keys)[::3], dtype="int32"))
    np.testing.assert_array_equal(order, keys[::3].argsort().astype(np.int32), strict=True)


def test_a_list():
    assert sort([3, 1, 2]).tolist() == [1, 2, 3]
