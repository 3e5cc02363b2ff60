import re

import lanewise
import numpy as np
import pytest
from lanewise import NeighborList, neighbor_list
from reference import brute_force, entries, system

POSITIONS, CELL = system(1, 10)

BAD_SEARCHES = [
    ({"positions": np.zeros((4, 2))}, "positions must have the shape (n, 3), not (4, 2)"),
    ({"positions": np.zeros(3)}, "positions must have the shape (n, 3), not (3,)"),
    ({"positions": np.full((4, 3), np.nan)}, "atom 0"),
    ({"positions": [[0, 0, 0], [1, 1]]}, "positions is not an array"),
    ({"cell": np.ones(3)}, "cell must have the shape (3, 3)"),
    ({"cell": np.ones((3, 3))}, "singular cell"),
    ({"cell": np.ones((3, 3, 3)), "offsets": [0, 5, 10]}, "(3, 3) or (2, 3, 3), not (3, 3, 3)"),
    ({"cell": None, "pbc": True}, "there is no cell"),
    ({"pbc": [True, False]}, "pbc must have the shape (3,)"),
    ({"offsets": [0, 11]}, "offsets"),
    ({"offsets": []}, "offsets must have the shape"),
    ({"cutoff": -1}, "cutoff must be positive"),
    ({"cutoff": [1, 2]}, "a number or a square matrix"),
    ({"cutoff": [[1]]}, "types must be given"),
    ({"cutoff": [[1]], "types": [0]}, "types must have the shape (10,)"),
    ({"cutoff": [[1]], "types": [1] * 10}, "type"),
    ({"types": [0] * 10}, "types must be given if the cutoff is a matrix, and only then"),
    ({"layout": "dense"}, "layout must be one of 'rows', 'pairs', 'matrix', 'compact', not 'dense'"),
    ({"half": True, "nearest": 3}, "no half list"),
    ({"exclusions": [1, 2]}, "exclusions must have the shape (n, 2)"),
    ({"exclusions": [[0, 2**32]]}, "names no atom"),
    ({"queries": np.zeros((2, 2))}, "queries must have the shape (n, 3)"),
    ({"query_offsets": [0, 1]}, "need queries"),
]

BAD_SORTS = [
    ({"offsets": [0, 9]}, "segment"),
    ({"offsets": [0, 2], "counts": [1]}, "only one of"),
    ({"ranges": ([0], [1, 2])}, "1 begins but 2 ends"),
    ({"counts": [1, 1]}, "a row for each count"),
    ({"begin_bit": 70}, "no range within a 64-bit key"),
    ({"values": np.arange(3)}, "values must have the shape of the keys, not (3,)"),
]


def as_arrays(library, arguments):
    return {name: library.array(value) if isinstance(value, np.ndarray) else value for name, value in arguments.items()}


def test_a_bad_search_names_its_cause_and_spoils_no_later_one(library):
    good = {"positions": POSITIONS, "cutoff": 3, "cell": CELL}
    for change, words in BAD_SEARCHES:
        with pytest.raises(ValueError, match=re.escape(words)):
            neighbor_list(**as_arrays(library, good | change))
        assert sorted(entries(library, neighbor_list(**as_arrays(library, good)))) == brute_force(POSITIONS, 3, CELL)


def test_a_bad_sort_names_its_cause(library):
    for change, words in BAD_SORTS:
        with pytest.raises(ValueError, match=re.escape(words)):
            lanewise.sort_pairs(**as_arrays(library, {"keys": np.arange(4), "values": np.arange(4)} | change))


def test_wrong_element_types(library):
    with pytest.raises(TypeError, match="positions must hold real numbers, not complex64"):
        neighbor_list(library.array(POSITIONS.astype(np.complex64)), 3)
    with pytest.raises(TypeError, match="offsets must hold integers, not float64"):
        neighbor_list(library.array(POSITIONS), 3, offsets=[0, 9.5])
    with pytest.raises(TypeError, match="keys must hold 32- or 64-bit integers or floats, not int8"):
        lanewise.sort(library.array(np.zeros(3, np.int8)))


def test_bad_options_are_refused_before_any_update():
    with pytest.raises(ValueError, match="skin must be finite and not negative"):
        NeighborList(3, skin=-1)


def test_a_result_that_cannot_fit_is_a_memory_error():
    with pytest.raises(MemoryError, match="out of memory"):
        neighbor_list(np.zeros((100_000, 3)), 1, layout="matrix", nearest=2**30)


@pytest.mark.only("torch-gpu", "cupy-gpu", "jax-gpu")
def test_mixed_devices(library):
    with pytest.raises(ValueError, match=r"queries is a NumPy array on the CPU, but positions is a .* on cuda:0"):
        neighbor_list(library.array(POSITIONS), 3, queries=POSITIONS)
    with pytest.raises(ValueError, match=r"cell is a .* on cuda:0, but positions is a NumPy array on the CPU"):
        neighbor_list(POSITIONS, 3, library.array(CELL))
    with pytest.raises(ValueError, match="values is a NumPy array on the CPU"):
        lanewise.sort_pairs(library.array(np.arange(3)), np.arange(3))


@pytest.mark.only("torch-cpu")
def test_tensors_on_two_devices(library):
    with pytest.raises(
        ValueError, match="cell is a PyTorch array on meta, but positions is a PyTorch array on the CPU"
    ):
        neighbor_list(library.array(POSITIONS), 3, library.array(CELL).to("meta"))


@pytest.mark.only("torch-gpu")
@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
def test_capture_in_a_graph(library):
    import torch

    keys = library.array(np.arange(9))
    with torch.cuda.graph(torch.cuda.CUDAGraph()), pytest.raises(RuntimeError, match="a graph cannot capture"):
        lanewise.sort(keys)


@pytest.mark.only("jax-cpu")
def test_a_traced_array(library):
    import jax

    with pytest.raises(TypeError, match=r"inside jax\.jit"):
        jax.jit(lanewise.sort)(library.array(np.arange(3)))
