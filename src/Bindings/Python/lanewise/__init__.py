"""Neighbour lists and sorts for NumPy, PyTorch, JAX and CuPy arrays, on the device that holds them."""

import os

from . import _native, ase
from ._neighbors import NeighborList, Neighbors, cached_list, neighbor_list
from ._sorts import argsort, sort, sort_pairs

__all__ = [
    "NeighborList",
    "Neighbors",
    "argsort",
    "ase",
    "neighbor_list",
    "platforms",
    "release_memory",
    "set_num_threads",
    "sort",
    "sort_pairs",
]

__version__: str = _native.version

platforms: tuple[str, ...] = _native.platforms
"""The platforms of this build, out of "cpu", "cuda" and "hip", whether or not the machine has their GPUs."""


def set_num_threads(threads: int) -> None:
    """Sets the threads of later calls on the CPU. With 0, the default, OpenMP chooses."""
    _native.set_cpu_threads(threads)


def release_memory() -> None:
    """Frees the memory that is kept for later calls. Results and `NeighborList` objects keep theirs."""
    cached_list.cache_clear()
    _native.release_workspaces()


# OpenMP's threads do not survive a fork, and a child that waited for them would hang.
os.register_at_fork(after_in_child=lambda: set_num_threads(1))
