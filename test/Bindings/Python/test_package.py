import re
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = Path(__file__).resolve().parents[3] / "docs" / "python.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)


def test_no_other_array_library_is_imported():
    program = "import sys, lanewise; lanewise.neighbor_list([[0, 0, 0]], 1); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in modules
    assert not {"ase", "cupy", "jax", "torch"} & set(modules)


@pytest.mark.parametrize("first", ["torch", "jax"])
def test_the_module_loads_after_another_library(first):
    pytest.importorskip(first)
    subprocess.run([sys.executable, "-c", f"import {first}, lanewise"], check=True)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_of_the_manual(example):
    """Each asserts what it shows."""
    assert "assert " in example
    for module in re.findall(r"^(?:import|from) (\w+)", example, re.MULTILINE):
        pytest.importorskip(module)
    exec(example, {})
