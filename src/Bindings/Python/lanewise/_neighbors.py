"""Neighbour lists. docs/python.md is their manual."""

import functools
import operator
import threading
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from . import _native
from ._arguments import DOUBLES, FLAGS, INT32, INT64, REALS, SINGLES, Array, Call, on_host, read_as

Layout = Literal["pairs", "rows", "matrix", "compact"]
Order = Literal["as_found", "by_index", "by_distance"]

_NUMBERS = (float, int)


@dataclass(slots=True)
class Neighbors:
    """A list's arrays, of the kind and on the device of the positions. Those that were not asked for are None.

    The first five have an entry for each pair; in a matrix, for each row and column, with -1 and zeros as padding.
    """

    centers: Array
    """i, in the layout "pairs"; int32."""
    neighbors: Array
    """j, or its word in the layout "compact"; int32."""
    shifts: Array
    """S, in cell vectors: three int32."""
    vectors: Array
    """positions[j] - positions[i] + S @ cell."""
    distances: Array
    """The lengths of the vectors."""
    counts: Array
    """The entries of each row; int32."""
    offsets: Array
    """Where each row starts, and where the last one ends; int64. None for a matrix."""
    compact_bits: int
    """The bits of each component of the shift in a compact word; otherwise 0."""


class Options(NamedTuple):
    """The arguments of `_native.Search`. Arrays are bytes, so that options can be the key of a cache."""

    cutoff: float
    type_cutoffs: bytes
    skin: float
    half: bool
    layout: str
    order: str
    nearest: int
    shifts: bool
    vectors: bool
    distances: bool
    exclusions: bytes


class Inputs(NamedTuple):
    positions: Array
    cell: Array
    pbc: Array
    offsets: Array
    types: Array
    queries: Array
    query_offsets: Array
    query_types: Array


def _cutoffs(cutoff: float | Array) -> tuple[float, bytes]:
    if isinstance(cutoff, _NUMBERS):
        return float(cutoff), b""
    matrix = on_host(cutoff, "cutoff", DOUBLES)
    if matrix.ndim == 0:
        return float(matrix), b""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"cutoff must be a number or a square matrix, but has the shape {matrix.shape}")
    return 0.0, matrix.tobytes()


def _exclusions(exclusions: Array) -> bytes:
    pairs = on_host(exclusions, "exclusions", INT64)
    if pairs.size > 0 and pairs.shape[1:] != (2,):
        raise ValueError(f"exclusions must have the shape (n, 2), not {pairs.shape}")
    return bytes(pairs.clip(-(2**31), 2**31 - 1).astype("int32").tobytes())


def _native_search(options: Options) -> _native.Search:
    cutoff, type_cutoffs, skin, half, layout, order, nearest, shifts, vectors, distances, exclusions = options
    flags = bool(shifts), bool(vectors), bool(distances)
    nearest = operator.index(nearest)
    return _native.Search(cutoff, type_cutoffs, float(skin), bool(half), layout, order, nearest, *flags, exclusions)


def search(native: _native.Search, call: Call, inputs: tuple[Array, ...], copy: bool) -> Neighbors:
    """`inputs` has the fields of `Inputs`."""
    _, cell, pbc, offsets, types, queries, query_offsets, query_types = inputs
    kind = call.kind
    reals = REALS
    if queries is not None:
        query_kind, queries = call.beside(queries, "queries")
        precisions = {read_as(queries, "queries", REALS), read_as(call.array, call.name, REALS)}
        reals = DOUBLES if "float64" in precisions and kind.has_float64() else SINGLES
        queries = query_kind.lend(queries, reals.read_as["float64"])
    arrays, compact_bits = native.update(
        kind.stream(call.array),
        kind.export,
        call.lend_first(reals),
        None if cell is None else call.lend(cell, "cell", REALS, True),
        None if pbc is None or pbc is True or pbc is False else call.lend(pbc, "pbc", FLAGS, True),
        pbc is True or (pbc is None and cell is not None),
        None if offsets is None else call.lend(offsets, "offsets", INT32),
        None if types is None else call.lend(types, "types", INT32),
        queries,
        None if query_offsets is None else call.lend(query_offsets, "query_offsets", INT32),
        None if query_types is None else call.lend(query_types, "query_types", INT32),
        copy,
        not kind.shares_stream,
    )
    centers, neighbors, shifts, vectors, distances, counts, starts = kind.adopt(arrays, call.array)
    return Neighbors(centers, neighbors, shifts, vectors, distances, counts, starts, compact_bits)


class _Searcher:
    """The native lists of one set of options."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.plain = _native_search(options)
        self.for_gradients: _native.Search | None = None
        self.differentiable = options.vectors or options.distances

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as that of a model which holds a list, has the options alone."""
        return _Searcher, (self.options,)

    def run(self, inputs: tuple[Array, ...], copy: bool) -> Neighbors:
        call = Call(inputs[0], "positions")
        if not (self.differentiable and call.kind.needs_gradient(*inputs)):
            return search(self.plain, call, inputs, copy)
        from ._autograd import search_with_gradients

        if self.for_gradients is None:
            self.for_gradients = _native_search(self.options._replace(shifts=True, vectors=True))
        return search_with_gradients(self.for_gradients, self.options, Inputs(*inputs))


class NeighborList:
    """A list that is updated again and again, and keeps its working memory. `neighbor_list` explains the options.

    With a `skin`, it holds the pairs within cutoff + skin, and searches again only if it might lack one within the
    cutoff. Vectors and distances are current after every update.
    """

    def __init__(
        self,
        cutoff: float | Array,
        *,
        skin: float = 0.0,
        half: bool = False,
        layout: Layout = "pairs",
        order: Order = "as_found",
        nearest: int = 0,
        shifts: bool = True,
        vectors: bool = False,
        distances: bool = False,
        exclusions: Array = None,
    ) -> None:
        excluded = b"" if exclusions is None else _exclusions(exclusions)
        self._searcher = _Searcher(
            Options(*_cutoffs(cutoff), skin, half, layout, order, nearest, shifts, vectors, distances, excluded)
        )

    def update(
        self,
        positions: Array,
        cell: Array = None,
        pbc: bool | Array = None,
        *,
        offsets: Array = None,
        types: Array = None,
        queries: Array = None,
        query_offsets: Array = None,
        query_types: Array = None,
        copy: bool = True,
    ) -> Neighbors:
        """Brings the list up to date. `neighbor_list` explains the arrays.

        With `copy=False` the result is the list's own arrays: read them only, and only until the next update. That
        spares a copy under a skin, and writing all the padding of a matrix again.
        """
        inputs = positions, cell, pbc, offsets, types, queries, query_offsets, query_types
        return self._searcher.run(inputs, bool(copy))

    @property
    def searches(self) -> int:
        """How many updates had to search."""
        return sum(native.searches for native in (self._searcher.plain, self._searcher.for_gradients) if native)


@functools.lru_cache(maxsize=16)
def cached_list(thread: int, *options: Any) -> _Searcher:
    """One for each thread, so that threads do not wait for each other."""
    return _Searcher(Options(*options))


def neighbor_list(
    positions: Array,
    cutoff: float | Array,
    cell: Array = None,
    pbc: bool | Array = None,
    *,
    half: bool = False,
    layout: Layout = "pairs",
    order: Order = "as_found",
    nearest: int = 0,
    shifts: bool = True,
    vectors: bool = False,
    distances: bool = False,
    exclusions: Array = None,
    offsets: Array = None,
    types: Array = None,
    queries: Array = None,
    query_offsets: Array = None,
    query_types: Array = None,
) -> Neighbors:
    """Finds the (i, j, S) with |positions[j] - positions[i] + S @ cell| < cutoff, except for i = j with S = 0.

    Args:
        positions: (n, 3). They need not lie in the cell.
        cutoff: a number, or a square matrix by the `types` of i and j.
        cell: (3, 3) with a vector in each row, or (systems, 3, 3).
        pbc: the periodic axes: a bool, (3,) or (systems, 3). By default all with a cell, and none without.
        half: only i < j, and i = j where the first nonzero component of S is positive.
        layout: "pairs", "rows" (the same without `centers`), "matrix" (padded rows) or "compact".
        order: within a row: "as_found", "by_index" or "by_distance".
        nearest: if positive, a row has only this many of its nearest entries.
        shifts, vectors, distances: which of these arrays the result has.
        exclusions: (n, 2), pairs of atoms that are left out under every shift.
        offsets: for a batch, where each system starts, from 0, and where the last one ends.
        types: each atom's type, from 0, if the cutoff is a matrix.
        queries: (m, 3). Row i then lists the atoms around query i.
        query_offsets, query_types: the same as `offsets` and `types`, for the queries.

    Raises:
        ValueError: for a wrong shape, device, option or value.
        TypeError: for a wrong element type.
    """
    excluded = b"" if exclusions is None else _exclusions(exclusions)
    searcher = cached_list(
        threading.get_ident(),
        *_cutoffs(cutoff),
        0.0,
        half,
        layout,
        order,
        nearest,
        shifts,
        vectors,
        distances,
        excluded,
    )
    return searcher.run((positions, cell, pbc, offsets, types, queries, query_offsets, query_types), True)
