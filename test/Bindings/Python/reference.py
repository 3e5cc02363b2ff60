"""Neighbour lists by their definition, and random systems."""

import itertools

import numpy as np


def system(seed, atoms=40, edge=6.0):
    """Positions in and around a skewed cell, and the cell. Both are exact in float32."""
    random = np.random.default_rng(seed)
    cell = edge * (np.eye(3) + random.uniform(-0.2, 0.2, (3, 3)))
    positions = random.uniform(-0.5, 1.5, (atoms, 3)) @ cell
    return positions.astype(np.float32).astype(float), cell.astype(np.float32).astype(float)


def brute_force(positions, cutoff, cell=None, pbc=True, queries=None):
    """The sorted (i, j, sx, sy, sz). `cutoff` may be a matrix by i and j."""
    rows = positions if queries is None else queries
    if len(rows) == 0 or len(positions) == 0:
        return []
    apart = positions[None] - rows[:, None]
    if cell is None:
        cell, pbc = np.eye(3), False
    inverse = np.linalg.inv(cell)
    reach = np.abs(apart @ inverse).max((0, 1)) + np.max(cutoff) * np.linalg.norm(inverse, axis=0)
    found = []
    for shift in itertools.product(*(range(-n, n + 1) for n in reach.astype(int) * np.broadcast_to(pbc, 3))):
        within = np.linalg.norm(apart + np.array(shift) @ cell, axis=2) < cutoff
        found += [
            (i, j, *shift) for i, j in np.argwhere(within).tolist() if queries is not None or i != j or any(shift)
        ]
    return sorted(found)


def entries(library, found):
    """A result's (i, j, sx, sy, sz) in its own order, from any layout."""
    counts, words = library.read(found.counts), library.read(found.neighbors)
    rows = np.repeat(np.arange(len(counts)), counts)
    used = np.arange(words.shape[1]) < counts[:, None] if words.ndim == 2 else np.ones(len(words), bool)
    assert (words[~used] == -1).all()
    if found.centers is not None:
        assert library.read(found.centers).tolist() == rows.tolist()
    if found.offsets is not None:
        assert library.read(found.offsets).tolist() == [0, *counts.cumsum()]
    if bits := found.compact_bits:
        words = words.view(np.uint32).astype(int)
        shifts = (words[..., None] >> bits * np.array([2, 1, 0])) % 2**bits - 2 ** (bits - 1)
        words >>= 3 * bits
    else:
        shifts = library.read(found.shifts)
        assert not shifts[~used].any()
    return [tuple(entry) for entry in np.column_stack([rows, words[used], shifts[used]]).tolist()]


def vectors_of(listed, positions, cell):
    listed = np.array(listed).reshape(-1, 5)
    return positions[listed[:, 1]] - positions[listed[:, 0]] + listed[:, 2:] @ cell
