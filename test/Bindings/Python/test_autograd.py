import numpy as np
import pytest
from lanewise import NeighborList, neighbor_list
from reference import brute_force, system

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.only("torch-cpu", "torch-stream")


def leaves(library, *arrays):
    return tuple(library.array(array).requires_grad_() for array in arrays)


def check_derivatives(library, search, *arrays):
    def geometry(*tensors):
        found = search(*tensors)
        assert found.distances.numel() > 0
        return found.vectors, found.distances

    options = {"nondet_tol": 1e-10, "fast_mode": library.name != "torch-cpu"}  # a GPU adds in any order
    assert torch.autograd.gradcheck(geometry, leaves(library, *arrays), **options)
    assert torch.autograd.gradgradcheck(geometry, leaves(library, *arrays), **options | {"fast_mode": True})


GEOMETRY = {"vectors": True, "distances": True, "order": "by_index"}


@pytest.mark.parametrize(
    "options",
    [{}, {"half": True}, {"layout": "rows"}, {"layout": "matrix"}, {"nearest": 2, "order": "by_distance"}],
    ids=str,
)
def test_derivatives_by_positions_and_cell(library, options):
    def search(positions, cell):
        return neighbor_list(positions, 2.2, cell, [True, False, True], **GEOMETRY | options)

    check_derivatives(library, search, *system(1, 7, 2.5))


@pytest.mark.parametrize("shared", [True, False])
def test_derivatives_in_a_batch_with_queries(library, shared):
    (positions, cell), (queries, other_cell) = system(2, 6, 3), system(3, 3, 3)

    def search(positions, cells, queries):
        offsets = {"offsets": [0, 4, 4, 6], "query_offsets": library.array(np.array([0, 1, 1, 3]))}
        return neighbor_list(positions, 2.2, cells, queries=queries, **offsets, **GEOMETRY)

    check_derivatives(library, search, positions, cell if shared else np.array([cell, cell, other_cell]), queries)


def test_derivatives_under_a_skin(library):
    reused = NeighborList(1.8, skin=0.4, **GEOMETRY)
    check_derivatives(library, lambda *tensors: reused.update(*tensors, copy=False), *system(4, 5, 3))
    assert reused.searches <= 2


def test_forces_and_stress_of_a_pair_potential(library):
    positions, cell = system(5, 20, 5)
    i, j, *shifts = np.array(brute_force(positions, 3, cell)).T
    vectors = positions[j] - positions[i] + np.transpose(shifts) @ cell
    distances = np.linalg.norm(vectors, axis=1, keepdims=True)
    slopes = -np.exp(-distances) * vectors / distances
    gradient = np.zeros_like(positions)
    np.add.at(gradient, i, -2 * slopes)

    def energy(atoms, strain):
        deform = library.array(np.eye(3)) + strain
        found = neighbor_list(atoms @ deform, 3, library.array(cell) @ deform, shifts=False, distances=True)
        assert found.shifts is None and found.vectors is None
        return torch.exp(-found.distances).sum()

    tensors = leaves(library, positions, np.zeros((3, 3)))
    for of_atoms, of_strain in (
        torch.autograd.grad(energy(*tensors), tensors),
        torch.func.grad(energy, (0, 1))(*tensors),
    ):
        np.testing.assert_allclose(library.read(of_atoms), gradient, atol=1e-12)
        np.testing.assert_allclose(library.read(of_strain), vectors.T @ slopes, atol=1e-12)


@pytest.mark.parametrize("atoms", [0, 2])
def test_atoms_at_one_place_feel_no_force(library, atoms):
    (positions,) = leaves(library, np.ones((atoms, 3), np.float32))
    neighbor_list(positions, 1, np.eye(3) * 9, distances=True).distances.sum().backward()
    assert library.read(positions.grad).tolist() == [[0, 0, 0]] * atoms


def test_a_list_without_geometry_takes_tensors_that_need_gradients(library):
    positions, cell = system(6)
    atoms, vectors = leaves(library, positions, cell)
    assert len(neighbor_list(atoms, 3, vectors).neighbors) == len(brute_force(positions, 3, cell))
    with torch.no_grad():
        assert not neighbor_list(atoms, 3, vectors, distances=True).distances.requires_grad
