"""Checks the arrays of a call, and lends them to the native module."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ._kinds import NUMPY, Kind, kind_of, name_of

Array = Any  # of NumPy, PyTorch, JAX or CuPy; as an argument, a list too


class Types(NamedTuple):
    """The element types that an argument may have."""

    words: str
    read_as: Mapping[str, str]


_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_NARROW_REALS = ["float16", "bfloat16", "float32"]
_WORDS = ["int32", "uint32", "int64", "uint64", "float32", "float64"]

REALS = Types(
    "real numbers", dict.fromkeys([*_INTEGERS, "float64"], "float64") | dict.fromkeys(_NARROW_REALS, "float32")
)
SINGLES = Types("real numbers", dict.fromkeys(REALS.read_as, "float32"))
DOUBLES = Types("real numbers", dict.fromkeys(REALS.read_as, "float64"))
INT32 = Types("integers", dict.fromkeys(_INTEGERS, "int32"))
INT64 = Types("integers", dict.fromkeys(_INTEGERS, "int64"))
INDICES = Types("integers", {**INT64.read_as, "int32": "int32"})
FLAGS = Types("booleans", dict.fromkeys([*_INTEGERS, "bool"], "bool"))
WORDS = Types("32- or 64-bit integers or floats", {name: name for name in _WORDS})


def _from_plain(data: Any, name: str) -> Any:
    if hasattr(data, "__dlpack__"):
        return np.from_dlpack(data)
    try:
        return np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is not an array of numbers: {error}") from None


def read_as(array: Any, name: str, types: Types) -> str:
    dtype = types.read_as.get(name_of(array.dtype))
    if dtype is not None:
        return dtype
    if 0 in array.shape and types is not WORDS:  # an empty list has no type of its own
        return types.read_as["int64"]
    raise TypeError(f"{name} must hold {types.words}, not {name_of(array.dtype)}")


def on_host(data: Any, name: str, types: Types) -> Any:
    """An option's array, of any kind and from any device, in NumPy."""
    kind = kind_of(data.__class__)
    array = _from_plain(data, name) if kind is None else kind.to_numpy(data)
    return array.astype(read_as(array, name, types), copy=False)


class Call:
    """The first array of a call, which decides its device and the kind of its results."""

    __slots__ = ("array", "kind", "name")

    def __init__(self, data: Any, name: str) -> None:
        kind = kind_of(data.__class__)
        self.array = _from_plain(data, name) if kind is None else data
        self.kind = kind or NUMPY
        self.name = name

    def lend_first(self, types: Types) -> object:
        return self.kind.lend(self.array, read_as(self.array, self.name, types))

    def beside(self, data: Any, name: str, host_serves: bool = False) -> tuple[Kind, Any]:
        """Another argument, checked for its device. With `host_serves`, lists and NumPy arrays stay on the host."""
        kind = kind_of(data.__class__)
        if kind is None:
            array = _from_plain(data, name)
            if host_serves or self.kind.gpu(self.array) is None:
                return NUMPY, array
            return self.kind, self.kind.from_numpy(array, self.array)
        if kind is NUMPY and (host_serves or self.kind is NUMPY):
            return kind, data
        if kind is self.kind and data.device == self.array.device:
            return kind, data
        own, other = self.kind.gpu(self.array), kind.gpu(data)
        if own is None and other is None:
            return kind, data
        raise ValueError(
            f"{name} is a {kind.name} array on {other or 'the CPU'}, but {self.name} is a {self.kind.name} array on "
            f"{own or 'the CPU'}: give them one device, and on a GPU one library"
        )

    def lend(self, data: Any, name: str, types: Types, host_serves: bool = False) -> object:
        kind, array = self.beside(data, name, host_serves)
        return kind.lend(array, read_as(array, name, types))
