import pickle

import numpy as np
import pytest
from lanewise import NeighborList, neighbor_list
from reference import brute_force, entries, system, vectors_of

LAYOUTS = ["pairs", "rows", "matrix", "compact"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_layout_holds_the_pairs_of_the_definition(library, layout, dtype):
    for seed, (atoms, edge) in enumerate([(40, 6), (3, 2), (0, 5), (1, 30), (70, 12)]):
        positions, cell = system(seed, atoms, edge)
        pbc = np.array([True, seed % 2 == 0, True])
        arrays = [library.array(array) for array in (positions.astype(dtype), cell.astype(dtype), pbc)]
        found = neighbor_list(arrays[0], 3.0, *arrays[1:], layout=layout)
        assert sorted(entries(library, found)) == brute_force(positions, 3.0, cell, pbc)
        assert (found.centers is not None) == (layout == "pairs")
        assert found.vectors is None and found.distances is None


def test_a_cell_is_periodic_unless_pbc_says_otherwise(library):
    positions, cell = system(1)
    atoms = library.array(positions)
    for given, periodic in [(None, True), (True, True), (False, False), (np.True_, True), ((1, 0, 0), [1, 0, 0])]:
        found = neighbor_list(atoms, 3, cell.tolist(), given)
        assert sorted(entries(library, found)) == brute_force(positions, 3, cell, periodic)
    assert sorted(entries(library, neighbor_list(atoms, 3))) == brute_force(positions, 3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vectors_and_distances_have_the_type_of_the_positions(library, dtype):
    positions, cell = system(2)
    found = neighbor_list(library.array(positions.astype(dtype)), 3, cell, vectors=True, distances=True)
    expected = vectors_of(entries(library, found), positions, cell)
    vectors, distances = library.read(found.vectors), library.read(found.distances)
    assert vectors.dtype == distances.dtype == dtype
    np.testing.assert_allclose(vectors, expected, atol=100 * np.finfo(dtype).eps)
    np.testing.assert_allclose(distances, np.linalg.norm(expected, axis=1), atol=100 * np.finfo(dtype).eps)


def test_half_lists_and_exclusions_in_the_order_by_index(library):
    positions, cell = system(3, 12, 3)
    full = brute_force(positions, 3.5, cell)
    atoms = library.array(positions)
    half = neighbor_list(atoms, 3.5, cell, half=True, order="by_index")
    assert entries(library, half) == [e for e in full if e[0] < e[1] or (e[0] == e[1] and e[2:] > (0, 0, 0))]
    for exclusions in ([(0, 1), (5, 2)], library.array(np.array([[0, 1], [5, 2]]))):
        kept = neighbor_list(atoms, 3.5, cell, order="by_index", exclusions=exclusions)
        assert entries(library, kept) == [e for e in full if set(e[:2]) not in ({0, 1}, {2, 5})]


@pytest.mark.parametrize("layout", ["pairs", "matrix"])
def test_the_nearest_come_first(library, layout):
    positions, cell = system(4)
    full = brute_force(positions, 2.5, cell)
    by_distance = [full[n] for n in np.argsort(np.linalg.norm(vectors_of(full, positions, cell), axis=1))]
    rows = [[entry for entry in by_distance if entry[0] == atom] for atom in range(len(positions))]
    for nearest in (0, 10):
        found = neighbor_list(library.array(positions), 2.5, cell, layout=layout, order="by_distance", nearest=nearest)
        assert entries(library, found) == [entry for row in rows for entry in row[: nearest or None]]


@pytest.mark.parametrize("on_device", [True, False])
@pytest.mark.parametrize("shared", [True, False])
def test_a_batch_is_its_systems_side_by_side(library, on_device, shared):
    systems = [system(seed, atoms, 4 + seed) for seed, atoms in enumerate([20, 0, 1, 35])]
    cells = np.array([systems[0][1] if shared else cell for _, cell in systems])
    pbc = np.array([[1, 1, 0]] * 4 if shared else [[1, 1, 1], [1, 1, 1], [1, 0, 1], [0, 0, 0]], bool)
    offsets = np.cumsum([0] + [len(positions) for positions, _ in systems])
    expected = [
        (i + offsets[s], j + offsets[s], *shift)
        for s, (positions, _) in enumerate(systems)
        for i, j, *shift in brute_force(positions, 4.5, cells[s], pbc[s])
    ]
    given = library.array if on_device else np.ndarray.tolist
    atoms = library.array(np.concatenate([positions for positions, _ in systems]))
    geometry = (cells[0], pbc[0]) if shared else (cells, pbc)
    found = neighbor_list(atoms, 4.5, *map(given, geometry), offsets=given(offsets))
    assert sorted(entries(library, found)) == expected


def test_cutoffs_by_type_and_queries_in_a_batch(library):
    (positions, cell), (queries, _) = system(5), system(6, 9)
    queries += 1e-9  # float64, which float32 positions must not round
    types, query_types = np.arange(40) % 2, np.arange(9) % 2
    cutoffs = np.array([[2.0, 3.0], [0.0, 2.5]])
    found = neighbor_list(
        library.array(positions.astype(np.float32)),
        cutoffs,
        cell,
        distances=True,
        offsets=[0, 25, 40],
        types=library.array(types),
        queries=library.array(queries),
        query_offsets=[0, 4, 9],
        query_types=query_types.tolist(),
    )
    same_system = (np.arange(9) < 4)[:, None] == (np.arange(40) < 25)
    expected = brute_force(positions, cutoffs[query_types][:, types] * same_system, cell, queries=queries)
    assert sorted(entries(library, found)) == expected
    assert library.read(found.distances).dtype == np.float64


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize("layout", ["pairs", "matrix"])
def test_a_skin_spares_searches_and_loses_no_pair(library, layout, copy):
    positions, cell = system(7)
    random = np.random.default_rng(7)
    reused = NeighborList(2.0, skin=0.6, layout=layout, distances=True)
    for _ in range(10):
        positions = positions + random.uniform(-0.06, 0.06, positions.shape)
        found = reused.update(library.array(positions), cell, copy=copy)
        listed = entries(library, found)
        assert set(listed) >= set(brute_force(positions, 2.0, cell))
        distances = library.read(found.distances)[library.read(found.neighbors) >= 0]
        np.testing.assert_allclose(distances, np.linalg.norm(vectors_of(listed, positions, cell), axis=1))
    assert 1 < reused.searches < 6


def test_shifts_that_only_the_skin_needs_are_not_handed_out(library):
    found = NeighborList(2.0, skin=0.5, shifts=False, vectors=True).update(library.array(system(8)[0]))
    assert found.shifts is None
    assert found.vectors.shape == (len(found.neighbors), 3)


def test_a_pickled_list_keeps_its_options():
    reused = NeighborList(2.0, skin=0.5, half=True, exclusions=[(0, 1)])
    positions = [[0, 0, 0], [1, 0, 0], [2.2, 0, 0]]
    reused.update(positions)
    assert pickle.loads(pickle.dumps(reused)).update(positions).centers.tolist() == [0, 1]
