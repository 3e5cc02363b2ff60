"""Sorts of whole arrays, of rows and of segments. docs/python.md is their manual."""

from collections.abc import Sequence
from typing import Literal, TypedDict, Unpack

from . import _native
from ._arguments import INDICES, INT64, WORDS, Array, Call


class SortOptions(TypedDict, total=False):
    """The keywords of every sort. Without `offsets`, `ranges` or `counts`, it works along the last axis."""

    descending: bool
    stable: bool
    """Equal keys keep their order; `argsort` always does that."""
    begin_bit: int
    """Lower bits of an integer key are ignored."""
    end_bit: int | None
    """This and higher bits of an integer key are ignored."""
    offsets: Array
    """Segment s runs from `offsets[s]` to `offsets[s + 1]`."""
    ranges: tuple[Array, Array] | None
    """(begins, ends) of segments that do not overlap, in any order and with gaps."""
    counts: Array
    """Segment s is the first `counts[s]` keys of row s of a matrix."""
    check: bool
    """With False, a GPU does not wait to see whether the segments lie within the keys."""


def _sort(
    call: Call,
    values: object,
    index_bytes: int,
    /,
    *,
    descending: bool = False,
    stable: bool = False,
    begin_bit: int = 0,
    end_bit: int | None = None,
    offsets: Array = None,
    ranges: tuple[Array, Array] | None = None,
    counts: Array = None,
    check: bool = True,
) -> Sequence[Array]:
    forms = (offsets is not None) + (ranges is not None) + (counts is not None)
    if forms > 1:
        raise ValueError("give only one of offsets, ranges and counts")
    if ranges is not None and len(ranges) != 2:
        raise ValueError("ranges must be a pair: (begins, ends)")
    kind = call.kind
    results = _native.sort(
        kind.stream(call.array),
        kind.export,
        call.lend_first(WORDS),
        values,
        index_bytes,
        bool(descending),
        bool(stable),
        begin_bit,
        end_bit,
        None if offsets is None else call.lend(offsets, "offsets", INDICES),
        None if ranges is None else call.lend(ranges[0], "ranges", INT64),
        None if ranges is None else call.lend(ranges[1], "ranges", INT64),
        None if counts is None else call.lend(counts, "counts", INDICES),
        (forms > 0 and bool(check)) or not kind.shares_stream,
    )
    return kind.adopt(results, call.array)


def sort(keys: Array, **options: Unpack[SortOptions]) -> Array:
    """A sorted copy of 32- or 64-bit integers or floats. Keys outside the segments stay where they are."""
    return _sort(Call(keys, "keys"), None, 0, **options)[0]


def sort_pairs(keys: Array, values: Array, **options: Unpack[SortOptions]) -> tuple[Array, Array]:
    """Sorted copies of the keys, and of values of the same shape that follow them."""
    call = Call(keys, "keys")
    sorted_keys, sorted_values = _sort(call, call.lend(values, "values", WORDS), 0, **options)
    return sorted_keys, sorted_values


def argsort(keys: Array, *, dtype: Literal["int32", "int64"] = "int64", **options: Unpack[SortOptions]) -> Array:
    """The positions along the last axis that put the keys in stable sorted order."""
    if dtype not in ("int32", "int64"):
        raise ValueError(f"dtype must be 'int32' or 'int64', not {dtype!r}")
    call = Call(keys, "keys")
    positions = _sort(call, None, 4 if dtype == "int32" else 8, **options)[1]
    if positions.ndim > 1 and positions.shape[-1] > 0:
        positions %= positions.shape[-1]
    return positions
