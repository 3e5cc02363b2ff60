"""How arrays come in and go out: conversions, lifetimes, streams and threads."""

import gc
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import lanewise
import numpy as np
import pytest
from lanewise import NeighborList, neighbor_list
from reference import brute_force, entries, system


def test_strided_arrays_and_other_element_types(library):
    grid = np.random.default_rng(1).integers(0, 12, (60, 6))
    cell = np.array([[12, 0, 0], [3, 11, 0], [1, 2, 13]])
    expected = brute_force(grid[1::2, ::2], 4.5, cell)
    for dtype in (np.float64, np.float32, np.float16, np.int64, np.int32, np.uint8):
        positions, transposed = library.array(grid.astype(dtype))[1::2, ::2], library.array(cell.T.astype(dtype)).T
        assert sorted(entries(library, neighbor_list(positions, 4.5, transposed))) == expected


def test_a_view_that_starts_within_its_array(library):
    positions, cell = system(1)
    found = neighbor_list(library.array(positions.astype(np.float32))[1:], 3, cell)
    assert sorted(entries(library, found)) == brute_force(positions[1:], 3, cell)


@pytest.mark.only("numpy")
def test_lists_and_unusual_numpy_arrays(library):
    positions, cell = system(2)
    packed = np.zeros(len(positions), [("tag", "u1"), ("position", "f8", 3)])
    packed["position"] = positions
    unaligned = np.frombuffer(b"." + positions.tobytes(), offset=1).reshape(-1, 3)
    read_only = np.frombuffer(positions.tobytes()).reshape(-1, 3)
    backwards = positions[::-1].copy()[::-1]
    for given in (positions.tolist(), positions.astype(">f8"), packed["position"], unaligned, read_only, backwards):
        assert sorted(entries(library, neighbor_list(given, 3, cell))) == brute_force(positions, 3, cell)


@pytest.mark.only("numpy", "torch", "cupy")
def test_an_array_of_the_right_form_is_not_copied(library):
    array = library.array(system(3)[0])
    kind = lanewise._kinds.kind_of(type(array))
    lent = kind.lend(array, "float64")
    shared = lent if library.name == "numpy" else kind.adopt([lent], array)[0]
    array[0, 0] = 123.0
    assert library.read(shared)[0, 0] == 123.0


@pytest.mark.parametrize("layout", ["pairs", "matrix"])
@pytest.mark.parametrize("skin", [None, 0.0, 0.5])
def test_results_outlive_later_calls_and_their_list(library, layout, skin):
    reused = None if skin is None else NeighborList(3 - skin, skin=skin, layout=layout)
    kept = []
    for seed, atoms in enumerate([30, 30, 30, 60, 5, 0, 30]):
        positions, cell = system(seed, atoms)
        given = library.array(positions)
        found = reused.update(given, cell) if reused else neighbor_list(given, 3, cell, layout=layout)
        kept.append((found, brute_force(positions, 3, cell)))
    del reused
    lanewise.release_memory()
    gc.collect()
    neighbor_list(library.array(system(9)[0]), 3, cell, layout=layout)
    for found, expected in kept:
        assert sorted(entries(library, found)) == expected


@pytest.mark.only("numpy", "torch", "cupy")
@pytest.mark.parametrize("skin", [0.0, 0.5])
def test_writing_to_a_result_does_not_reach_the_next(library, skin):
    positions, cell = system(4)
    reused = NeighborList(3 - skin, skin=skin, layout="matrix")
    for _ in range(3):
        found = reused.update(library.array(positions), cell)
        assert sorted(entries(library, found)) == brute_force(positions, 3, cell)
        found.neighbors[:] = found.shifts[:] = found.counts[:] = 1
        del found


@pytest.mark.only("numpy")
def test_the_memory_of_a_dropped_result_serves_the_next(library):
    positions, cell = system(5, 500, 15)
    addresses = {neighbor_list(positions, 3, cell).shifts.ctypes.data for _ in range(20)}
    assert len(addresses) <= 2


@pytest.mark.only("torch-gpu", "torch-stream", "cupy", "jax-gpu")
def test_work_is_ordered_behind_what_the_stream_still_has_to_do(library):
    positions, cell = system(6)
    atoms, big = library.array(positions), library.array(np.zeros((4096, 4096), np.float32))
    reused = NeighborList(2.5, skin=0.5)
    for step in range(1, 4):
        late = (big @ big @ big @ big)[0, 0] + atoms * step
        ordered = lanewise.sort(late[:, 0]) + 0
        np.testing.assert_array_equal(library.read(ordered), np.sort(positions[:, 0] * step))
        late = (big @ big @ big @ big)[0, 0] + atoms * step
        assert sorted(entries(library, reused.update(late, cell))) == brute_force(positions * step, 3, cell)


@pytest.mark.only("numpy", "torch-gpu")
def test_threads_may_search_at_once_and_share_a_list(library):
    shared = NeighborList(3)

    def is_right(seed):
        positions, cell = system(seed, 20 + seed)
        results = neighbor_list(library.array(positions), 3, cell), shared.update(library.array(positions), cell)
        return all(sorted(entries(library, found)) == brute_force(positions, 3, cell) for found in results)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(16)))


@pytest.mark.parametrize("work", [lambda a: neighbor_list(a, 0.02), lanewise.sort])
def test_other_threads_run_during_the_work(work):
    positions = np.random.default_rng(1).random((50_000, 3))
    start, ran = threading.Event(), []
    other = threading.Thread(target=lambda: (start.wait(), ran.append(True)))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that the other thread runs only if this one lets it
    try:
        start.set()
        assert any(work(positions) is not None and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def count_pairs(seed):
    return len(neighbor_list(system(seed, 3000, 30)[0], 3).neighbors)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_searches_after_its_parent_used_threads():
    lanewise.set_num_threads(2)
    try:
        expected = count_pairs(1)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(count_pairs, [1]).get(timeout=120) == expected
    finally:
        lanewise.set_num_threads(0)


@pytest.mark.only("jax")
def test_jax_without_64_bit_types(library):
    import jax

    positions, cell = system(7)
    with jax.enable_x64(False):
        atoms = library.array(positions.round().astype(np.int32))
        found = neighbor_list(atoms, 3, cell, offsets=[0, 40], queries=positions.tolist(), query_offsets=[0, 40])
        assert sorted(entries(library, found)) == brute_force(positions.round(), 3, cell, queries=positions)
        assert (
            library.read(lanewise.argsort(atoms[:, 0])).tolist()
            == positions.round()[:, 0].argsort(stable=True).tolist()
        )
