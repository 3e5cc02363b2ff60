"""A stand-in for `ase.neighborlist.neighbor_list`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arguments import Array
from ._neighbors import neighbor_list as _search

__all__ = ["neighbor_list"]

_FIELDS = {"i": "centers", "j": "neighbors", "S": "shifts", "d": "distances", "D": "vectors"}


def _by_elements(cutoffs: Mapping[Any, float], numbers: Array) -> tuple[Array, Array]:
    """The matrix of cutoffs among the elements that are present, and each atom's row in it."""
    from ase.data import atomic_numbers

    elements, types = np.unique(numbers, return_inverse=True)
    matrix = np.zeros((len(elements), len(elements)))
    for pair, cutoff in cutoffs.items():
        first, second = (elements == atomic_numbers.get(element, element) for element in pair)
        matrix[np.outer(first, second) | np.outer(second, first)] = max(cutoff, 0)
    return matrix, types


def _pairs(wanted: set[str], atoms: Any, cutoff: Array, types: Array) -> dict[str, Array]:
    if len(atoms) == 0 or np.max(cutoff) <= 0:
        return {name: np.zeros((0, 3) if name in "SD" else 0, dtype=int) for name in wanted}
    found = _search(
        atoms.positions,
        cutoff,
        atoms.cell.complete().array,
        atoms.pbc,
        shifts="S" in wanted,
        vectors="D" in wanted,
        distances="d" in wanted,
        types=types,
    )
    return {name: getattr(found, _FIELDS[name]) for name in wanted}


def neighbor_list(
    quantities: str,
    a: Any,
    cutoff: float | Mapping[Any, float] | Array,
    self_interaction: bool = False,
    max_nbins: float = 1e6,
) -> Any:
    """Takes and returns what ASE's function does. As there, pairs are sorted by i alone.

    Args:
        quantities: a letter for each array to return: i, j, S (shift), d (distance) or D (vector).
        a: the `ase.Atoms`.
        cutoff: a number; a dictionary by pairs of elements, as symbols or numbers; or a radius for each atom.
        self_interaction: whether an atom is its own neighbour without a shift too.
        max_nbins: has no effect, since memory follows the atoms and not the volume.
    """
    wanted = set(quantities)
    if unknown := wanted - _FIELDS.keys():
        raise ValueError(f"unsupported quantity {min(unknown)!r}: choose from i, j, S, d and D")
    if self_interaction:
        wanted.add("i")

    if isinstance(cutoff, Mapping):
        matrix, types = _by_elements(cutoff, a.numbers)
        found = _pairs(wanted, a, matrix, types)
        reaches_itself = matrix[types, types] > 0
    elif np.ndim(cutoff) == 0:
        found = _pairs(wanted, a, cutoff, None)
        reaches_itself = np.full(len(a), cutoff > 0)
    else:
        radii = np.asarray(cutoff, dtype=float)
        if radii.shape != (len(a),):
            raise ValueError(f"cutoff has the shape {radii.shape}, but there are {len(a)} atoms")
        found = _pairs(wanted | set("ijd"), a, 2 * radii.max(initial=0), None)
        overlap = found["d"] < radii[found["i"]] + radii[found["j"]]
        found = {name: found[name][overlap] for name in wanted}
        reaches_itself = radii > 0

    if self_interaction:
        selves = np.flatnonzero(reaches_itself)
        places = np.searchsorted(found["i"], selves)
        found = {name: np.insert(found[name], places, selves if name in "ij" else 0, axis=0) for name in wanted}
    arrays = tuple(found[name].astype(int if name in "ijS" else float, copy=False) for name in quantities)
    return arrays[0] if len(arrays) == 1 else arrays
