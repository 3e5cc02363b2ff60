"""The fixture `library` runs a test with each array library, on each device and stream that it has."""

import contextlib
import os
from dataclasses import dataclass
from typing import Any

import lanewise
import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

ON_CPU = ["numpy", "torch-cpu", "jax-cpu"]
ON_GPU = ["torch-gpu", "torch-stream", "cupy-gpu", "cupy-stream", "jax-gpu"]
SKIPPED_SUITE = 77


@dataclass
class Library:
    name: str
    array: Any  # makes one of its arrays from NumPy's
    to_numpy: Any

    def read(self, result):
        """Also checks that a result is of this kind, on this device."""
        own = self.array(np.zeros(1, np.float32))
        assert type(result) is type(own)
        assert result.device == own.device
        return self.to_numpy(result)


@contextlib.contextmanager
def opened(name):
    module, _, place = name.partition("-")
    on_gpu = name in ON_GPU
    if on_gpu and lanewise.platforms == ("cpu",):
        pytest.skip("this build has no GPU platform")
    library = pytest.importorskip(module)
    if module == "numpy":
        yield Library(name, np.array, np.array)
    elif module == "torch":
        if on_gpu and not library.cuda.is_available():
            pytest.skip("PyTorch has no GPU")
        device = "cuda" if on_gpu else "cpu"
        with library.cuda.stream(library.cuda.Stream()) if place == "stream" else contextlib.nullcontext():
            yield Library(name, lambda a: library.tensor(a, device=device), lambda a: a.numpy(force=True).copy())
    elif module == "cupy":
        if not library.cuda.is_available():
            pytest.skip("CuPy has no GPU")
        with library.cuda.Stream(non_blocking=True) if place == "stream" else contextlib.nullcontext():
            yield Library(name, library.array, library.asnumpy)
    else:
        if on_gpu and library.default_backend() != "gpu":
            pytest.skip("JAX has no GPU")
        with library.enable_x64():
            yield Library(name, lambda a: library.device_put(np.array(a), library.devices(place)[0]), np.array)


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a GPU")
    config.addinivalue_line("markers", "only(*prefixes): runs with the libraries whose names start so")


def pytest_generate_tests(metafunc):
    if "library" not in metafunc.fixturenames:
        return
    only = metafunc.definition.get_closest_marker("only")
    names = [name for name in ON_CPU + ON_GPU if only is None or name.startswith(only.args)]
    cases = [pytest.param(name, marks=[pytest.mark.gpu] if name in ON_GPU else []) for name in names]
    metafunc.parametrize("library", cases, indirect=True)


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == 0 and not session.config.pluginmanager.get_plugin("terminalreporter").stats.get("passed"):
        session.exitstatus = SKIPPED_SUITE


@pytest.fixture
def library(request):
    with opened(request.param) as library:
        yield library
