"""What differs between the array libraries. None is imported here: an array of its kind shows that it is loaded."""

import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._native import Export


@functools.cache
def name_of(dtype: Any) -> str:
    """Such as "float32", for the element type of any library."""
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


class Kind:
    """NumPy's arrays, and the base of the other kinds. `like` is an array on the device that is meant."""

    name = "NumPy"
    export = Export.numpy
    shares_stream = True  # later work of the library follows ours without our waiting

    def gpu(self, array: Any) -> str | None:
        """The name of the array's device, or None for the CPU."""
        return None

    def stream(self, array: Any) -> int:
        """The handle of the library's current stream on the array's device."""
        return 0

    def lend(self, array: Any, dtype: str) -> object:
        """Something that speaks DLPack. It copies only an array that is strided or of another type."""
        array = np.asarray(array, dtype, order="C")
        return array if array.flags.aligned else array.copy()

    def adopt(self, results: Sequence[Any], like: Any) -> Sequence[Any]:
        """The native module's results as arrays of this kind. None stays None."""
        return results

    def from_numpy(self, array: Any, like: Any) -> Any:
        return array

    def to_numpy(self, array: Any) -> Any:
        return np.asarray(array)

    def has_float64(self) -> bool:
        return True

    def needs_gradient(self, *arrays: Any) -> bool:
        return False


class _Torch(Kind):
    name = "PyTorch"
    export = Export.capsule

    def __init__(self) -> None:
        self._torch = sys.modules["torch"]
        self._to_dlpack = self._torch.utils.dlpack.to_dlpack

    def gpu(self, array: Any) -> str | None:
        return None if array.is_cpu else str(array.device)

    def stream(self, array: Any) -> int:
        # torch.cuda.current_stream builds a Python object, at many times the cost.
        return self._torch._C._cuda_getCurrentRawStream(array.get_device()) if array.is_cuda else 0

    def lend(self, array: Any, dtype: str) -> object:
        wanted = getattr(self._torch, dtype)
        if array.dtype is not wanted or not array.is_contiguous():
            array = array.detach().to(wanted).contiguous()
        return self._to_dlpack(array)

    def adopt(self, results: Sequence[Any], like: Any) -> Sequence[Any]:
        from_dlpack = self._torch._C._from_dlpack  # what torch.from_dlpack calls for a capsule
        return [None if result is None else from_dlpack(result) for result in results]

    def from_numpy(self, array: Any, like: Any) -> Any:
        return self._torch.tensor(array.copy(), device=like.device)

    def to_numpy(self, array: Any) -> Any:
        return array.numpy(force=True)

    def needs_gradient(self, *arrays: Any) -> bool:
        return self._torch.is_grad_enabled() and any(getattr(array, "requires_grad", False) for array in arrays)


class _CuPy(Kind):
    name = "CuPy"
    export = Export.object

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]

    def gpu(self, array: Any) -> str | None:
        return f"cuda:{array.device.id}"

    def stream(self, array: Any) -> int:
        return int(self._cupy.cuda.get_current_stream(array.device.id).ptr)

    def lend(self, array: Any, dtype: str) -> object:
        with array.device:
            return self._cupy.asarray(array, dtype, order="C").__dlpack__(stream=-1)

    def adopt(self, results: Sequence[Any], like: Any) -> Sequence[Any]:
        with like.device:
            return [None if result is None else self._cupy.from_dlpack(result) for result in results]

    def from_numpy(self, array: Any, like: Any) -> Any:
        with like.device:
            return self._cupy.asarray(array)

    def to_numpy(self, array: Any) -> Any:
        return array.get()


class _Jax(Kind):
    name = "JAX"
    export = Export.object
    shares_stream = False

    def __init__(self) -> None:
        self._jax = sys.modules["jax"]

    def gpu(self, array: Any) -> str | None:
        return None if array.device.platform == "cpu" else str(array.device)

    def lend(self, array: Any, dtype: str) -> object:
        if name_of(array.dtype) != dtype:
            array = array.astype(self._jax.dtypes.canonicalize_dtype(dtype))
        return array.block_until_ready().__dlpack__()

    def adopt(self, results: Sequence[Any], like: Any) -> Sequence[Any]:
        arrays = [None if result is None else self._jax.dlpack.from_dlpack(result) for result in results]
        if self.gpu(like) is None:
            return arrays
        # JAX may let go of GPU memory while its own stream still reads it, so it gets memory of its own.
        copies: Sequence[Any] = self._jax.block_until_ready(self._jax.device_put(arrays, may_alias=False))
        return copies

    def from_numpy(self, array: Any, like: Any) -> Any:
        return self._jax.device_put(array, like.device)

    def has_float64(self) -> bool:
        return bool(self._jax.dtypes.canonicalize_dtype("float64") == "float64")


NUMPY = Kind()


@functools.cache
def kind_of(array_type: type) -> Kind | None:
    """None for plain data, such as a list."""
    if issubclass(array_type, np.ndarray):
        return NUMPY
    if "jax" in sys.modules and issubclass(array_type, sys.modules["jax"].core.Tracer):
        raise TypeError("Lanewise cannot run inside jax.jit, jax.grad or jax.vmap: call it outside, on concrete arrays")
    for module, base, kind in (("torch", "Tensor", _Torch), ("cupy", "ndarray", _CuPy), ("jax", "Array", _Jax)):
        if module in sys.modules and issubclass(array_type, getattr(sys.modules[module], base)):
            return _only(kind)
    return None


@functools.cache
def _only(kind: type[Kind]) -> Kind:
    return kind()
